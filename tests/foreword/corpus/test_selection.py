import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreword.corpus import Selection
from foreword.errors import ForewordError

LINES = pl.DataFrame({"line": [f"message number {n}" for n in range(10_000)]})


def test_by_default_everything_is_for_training():
    training, held_out = Selection().split(LINES, 0)
    assert training.equals(LINES)
    assert held_out.is_empty()


def test_the_shares_are_as_asked():
    training, held_out = Selection(sample=0.5, holdout=0.2).split(LINES, 0)
    assert len(training) == pytest.approx(4000, rel=0.05)
    assert len(held_out) == pytest.approx(1000, rel=0.1)


@pytest.mark.parametrize("options", [{"sample": 0.5}, {"holdout": 0.5}])
def test_the_seed_decides(options):
    first, again, other = (Selection(**options, seed=n).split(LINES, 0)[0] for n in (1, 1, -2))
    assert first.equals(again)
    assert not first.equals(other)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, len(LINES)))
def test_the_size_of_blocks_changes_nothing(cut):
    selection = Selection(sample=0.7, holdout=0.3, seed=5)
    halves = zip(selection.split(LINES[:cut], 0), selection.split(LINES[cut:], cut), strict=True)
    for parts, whole in zip(halves, selection.split(LINES, 0), strict=True):
        assert pl.concat(parts).equals(whole)


def test_copies_go_together_whatever_their_case_and_spacing():
    copies = LINES.select(
        line=" " + pl.col("line").str.to_uppercase().str.replace(" ", "\u00a0\t") + "\0"
    )
    selection = Selection(holdout=0.3)
    numbers = [
        selection.split(lines, first)[1]["line"].str.extract(r"(\d+)")
        for lines, first in [(LINES, 0), (copies, 777)]
    ]
    assert len(numbers[0]) > 0
    assert numbers[0].equals(numbers[1])


def test_blank_lines_are_never_test_messages():
    assert Selection(holdout=0.999).split(pl.DataFrame({"line": ["", " "]}), 0)[1].is_empty()


@pytest.mark.parametrize("options", [{"sample": 0}, {"sample": float("nan")}, {"holdout": 1}])
def test_a_share_out_of_range_is_refused(options):
    with pytest.raises(ForewordError, match="must be"):
        Selection(**options)
