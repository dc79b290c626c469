import asyncio
import random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreword.language import get_language
from foreword.v1.predictor_pb2 import Suggestion
from foreword_simulator.autocorrect import Outcome, type_straight_through
from foreword_simulator.habits import Habits
from foreword_simulator.messages import read_messages
from foreword_simulator.mistakes import Mistake, mistype
from foreword_simulator.word_error import word_error, wrong_words


def typed(message, habits=None, corrections=None, asked=None):
    """`corrections` has the text and the `replaces` of a sure correction, by what it follows."""

    async def ask(text, excluded, taps):
        if asked is not None:
            asked.append((text, taps))
        fix, replaces = (corrections or {}).get(text, ("unsure", ""))
        best = Suggestion(text=fix, replaces=replaces, apply_on_space=fix != "unsure")
        return SimpleNamespace(corrections=[best])

    return asyncio.run(type_straight_through(message, ask, habits or Habits()))


@pytest.mark.parametrize(
    ("kind", "message", "typos"),
    [
        ("neighbour", "Q", {"W", "A"}),
        ("swap", "Too", {"Oto"}),
        ("dropped-letter", "It", {"I", "T"}),
        ("extra-letter", "q", {"qq", "qw", "wq", "qa", "aq"}),
        ("dropped-space", "a b, c", {"ab, c"}),
        ("letter-for-space", "a a", {"aca", "ava", "aba", "ana", "ama"}),
        ("stray-space", "cat", {"c at", "ca t"}),
        ("dropped-apostrophe", "It’s in", {"Its in"}),
        ("dropped-capital", "Yes, I met Ann. So did NASA", {"Yes, i met ann. So did NASA"}),
        ("digit", "two", {"5wo", "t2o", "tw9"}),
        ("two-slips", "qééq cat", {"wééw cat", "wééa cat", "aééw cat", "aééa cat"}),
    ],
)
def test_each_kind_of_mistake_is_what_its_name_says(kind, message, typos):
    english, chance = get_language("en"), random.Random(0)
    made = {mistype(message, 1, [Mistake(kind)], english, chance)[0] for _ in range(80)}
    assert made == typos


def test_the_share_of_wrong_words_is_the_rate_and_no_word_is_mended_by_itself():
    kinds = [Mistake.DROPPED_SPACE, Mistake.NEIGHBOUR]
    habits = [Habits(mistake_rate=0.25, mistakes=kinds, seed=seed) for seed in range(20)]
    found = word_error([typed(message, each) for each in habits for message in read_messages()])
    assert found.before == pytest.approx(0.25, abs=0.015)
    assert (found.after, found.mended, found.spoilt) == (found.before, 0, 0)
    assert sum(kind.before for kind in found.by_kind.values()) == pytest.approx(found.before)


def test_space_punctuation_and_sending_apply_a_sure_correction_even_to_the_word_before():
    corrections = {
        "wasa": ("was a", "wasa"),
        "was a t he": ("the", "t he"),
        "was a the, pr0b": ("prob", "pr0b"),
    }
    assert typed("wasa t he, pr0b", corrections=corrections).corrected == "was a the, prob"


def test_the_taps_are_those_of_the_word_on_the_screen():
    asked = []
    outcome = typed("They're quite right", Habits(touch_spread=0.5), asked=asked)
    assert outcome.typed != outcome.message
    keys = ["".join(tap.keys[0].text for tap in taps) for _, taps in asked]
    assert keys == outcome.typed.lower().split()
    asked.clear()
    assert (
        typed(outcome.message, Habits(touch_spread=0.5, sends_taps=False), asked=asked) == outcome
    )
    assert not any(taps for _, taps in asked)


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("IT was, a cat’s", set()),
        ("it wasa cat's", {1, 2}),
        ("it w as a cat's", {1}),
        ("it was a a cat's", {2}),
        ("so it was a cat's too", {0, 3}),
        ("it w4s a cats", {1, 3}),
        ("", {0, 1, 2, 3}),
    ],
)
def test_a_split_or_a_join_does_not_shift_the_words_after_it(text, wrong):
    assert wrong_words(["it", "was", "a", "cat's"], text) == wrong


def test_word_error_counts_what_was_mended_left_and_spoilt():
    mistakes = {1: Mistake.DROPPED_CAPITAL, 2: Mistake.DROPPED_CAPITAL, 3: Mistake.SWAP}
    outcome = Outcome("so I Ann see Bo", "so i ann ese Bo", "So I ann see By", mistakes)
    found = word_error([outcome])
    assert (found.before, found.after, found.spoilt) == (3 / 5, 2 / 5, 1 / 5)
    assert {kind: each.mended for kind, each in found.by_kind.items()} == {
        "swap": 1,
        "dropped-capital": 1 / 2,
    }


@settings(derandomize=True, deadline=None)
@given(st.text("aqTİß'’ ,.1\u0301😀"), st.sampled_from(["en", "tr", "ru"]))
def test_any_text_can_be_mistyped_and_measured(message, code):
    habits = Habits(
        mistake_rate=0.5, mistakes=[*Mistake], touch_spread=0.3, language=get_language(code)
    )
    outcome = typed(message, habits)
    assert outcome == typed(message, habits)
    assert outcome.corrected == outcome.typed
    assert word_error([outcome]).mended in (0, None)
