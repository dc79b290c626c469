import pytest
from hypothesis import given
from hypothesis import strategies as st

from foreword import Predictor
from foreword.errors import DamagedModelError, ForewordError
from foreword.model.file import ModelFile


@given(st.floats(0, 1, exclude_max=True), st.integers(0, 31), st.booleans(), st.booleans())
def test_any_changed_byte_or_cut_is_noticed(small_model, share, early, in_preamble, cut):
    data = bytearray(small_model.read_bytes())
    at = early if in_preamble else int(share * len(data))
    data[at] ^= 1
    damaged = small_model.with_name("damaged.fwd")
    damaged.write_bytes(data[:at] if cut else data)
    with pytest.raises(DamagedModelError, match=r"damaged\.fwd"):
        ModelFile(damaged)


def test_a_later_format_asks_for_an_upgrade(small_model, tmp_path):
    data = bytearray(small_model.read_bytes())
    data[8] += 1
    (tmp_path / "new.fwd").write_bytes(data)
    with pytest.raises(DamagedModelError, match="upgrade"):
        ModelFile(tmp_path / "new.fwd")


def test_a_missing_file_is_one_of_our_errors(tmp_path):
    with pytest.raises(ForewordError, match="No such file"):
        Predictor.open(tmp_path / "none.fwd")
