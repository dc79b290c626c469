import asyncio
import re
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreword.language import Language
from foreword.v1.predictor_pb2 import PredictResponse, Suggestion
from foreword_simulator.habits import Habits
from foreword_simulator.report import spans, wasted_keys
from foreword_simulator.typist import type_message
from foreword_simulator.words import WORD
from tests.scripted import WORDS, bar

ALWAYS_SLIPS_ON_A = Habits(slip_rate=1, language=Language("xx", layout=["as"]))


def typed(message, suggest=None, habits=None, seen=None):
    habits = habits or Habits()

    async def ask(text, excluded, taps):
        if seen is not None:
            seen.append(text)
        if suggest:
            return PredictResponse(suggestions=suggest(text))
        words = [word for word in WORDS if word not in excluded]
        return PredictResponse(suggestions=bar(text, words, habits.slots))

    return asyncio.run(type_message(message, ask, habits))


def offering(when, text, replaces):
    return lambda shown: [Suggestion(text=text, replaces=replaces)] * (shown == when)


@pytest.mark.parametrize(
    ("message", "keys"),
    [
        ("the", 1),
        ("to you", 2),
        ("you, you", 4),
        ("to  you", 3),
        ("that", 2),
        ("thanks", 4),
        ("cat", 3),
        ("THE", 1),
        ("don’t", 2),
        ('"the"', 3),
        ("them", 4),
        ("12 + 3", 6),
    ],
)
def test_a_message_costs_the_keys_that_the_measure_says(message, keys):
    assert typed(message).keys == keys


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("rock'n'roll dogs' 'tis", ["rock'n'roll", "dogs", "tis"]),
        ("half-finished 2day", ["half", "finished", "day"]),
        ("नमस्ते cafe\u0301", ["नमस्ते", "cafe\u0301"]),
    ],
)
def test_a_word_is_letters_with_their_marks_and_inner_apostrophes(text, words):
    assert WORD.findall(text) == words


def test_the_ceiling_is_one_tap_a_word():
    assert typed("Well, see you!").fewest_keys == len("W, sy!")


def test_the_context_is_the_true_text_after_every_key():
    seen = []
    transcript = typed("The LONDON.", seen=seen)
    assert seen == ["", "The ", "The L", "The LONDON", "The LONDON."]
    assert [word.exact_case for word in transcript.words] == [False, False]
    assert typed("don’t").words[0].exact_case


@pytest.mark.parametrize(
    ("message", "when", "text", "replaces", "keys"),
    [
        ("l'école", "l'é", "école", "é", 4),
        ("l'école", "l'é", "l'école", "é", 7),
        ("hello", "he", "hello", "", 5),
        ("hello", "he", "hello", "xx", 5),
        ("İstanbul", "İ", "istanbul", "İ", 2),
    ],
)
def test_a_suggestion_counts_only_if_applying_it_gives_the_true_text(
    message, when, text, replaces, keys
):
    assert typed(message, offering(when, text, replaces)).keys == keys


def test_slots_and_exclusion_change_the_cost_and_are_labelled():
    assert typed("thanks", habits=Habits(slots=6)).keys == 1
    assert typed("to", habits=Habits(slots=1)).keys == 2
    assert typed("thanks thanks", habits=Habits(excludes_passed=True)).keys == 4
    assert Habits().labels() == []
    assert all("kinder" in label for label in Habits(5, excludes_passed=True).labels())


def test_a_typist_who_looks_half_the_time_taps_half_of_what_shows_once():
    message = "a " * 1000
    once = lambda _: [Suggestion(text="a")]  # noqa: E731
    first, again, other = (typed(message, once, Habits(attention=0.5, seed=s)) for s in (1, 1, 2))
    assert first == again != other
    assert 450 < sum(word.tapped is not None for word in first.words) < 550
    assert all(word.rank == 0 for word in first.words)
    assert typed(message, once, Habits(attention=0)).keys == len(message)
    assert Habits(attention=0.5).labels() == ["harsher: looks before 50% of letters (seed 0)"]


def test_a_slip_that_the_bar_does_not_mend_costs_backspaces():
    seen = []
    transcript = typed("cat", habits=ALWAYS_SLIPS_ON_A, seen=seen)
    assert seen == ["", "c", "cs", "cst", "cs", "c", "ca", "cat"]
    assert (transcript.keys, transcript.words[0].backspaces) == (7, 2)


def test_a_correction_saves_the_backspaces_even_after_the_last_letter():
    seen = []
    transcript = typed("cat x", offering("cst", "cat", "cst"), ALWAYS_SLIPS_ON_A, seen)
    assert seen == ["", "c", "cs", "cst", "cat ", "cat x"]
    assert transcript.words[0].backspaces == 0


def test_a_tap_that_would_leave_a_slip_standing_does_not_count():
    transcript = typed("a'bcd", offering("s'b", "bcd", "b"), ALWAYS_SLIPS_ON_A)
    assert transcript.words[0].tapped is None


def test_slips_depend_on_the_seed_and_the_message_alone():
    def screens(seed):
        seen = []
        typed("banana " * 8, habits=Habits(slip_rate=0.5, seed=seed), seen=seen)
        return seen

    assert screens(1) == screens(1) != screens(2)


def with_phrase(message, when, text, replaces=""):
    async def ask(shown, excluded, taps):
        phrase = Suggestion(text=text, replaces=replaces) if shown == when else None
        return SimpleNamespace(suggestions=bar(shown), phrase=phrase)

    return asyncio.run(type_message(message, ask, Habits(takes_phrases=True)))


@pytest.mark.parametrize(
    ("message", "phrase", "keys", "right"),
    [
        ("go on, you cat", "go on, you", 1 + 3, True),
        ("go on. x", "Go on.", 1 + 1, True),
        ("go on", "go on", 1, True),
        ("go one", "go on", 6, False),
        ("go on's", "go on", 7, False),
        ("go, on", "go on", 6, False),
        ("go", "go on", 2, False),
    ],
)
def test_one_tap_takes_a_phrase_that_is_just_what_comes_next(message, phrase, keys, right):
    transcript = with_phrase(message, "", phrase)
    assert (transcript.keys, transcript.words[0].phrase_was_right) == (keys, right)
    assert "".join(text for _, text in spans(transcript)) == message


def test_a_phrase_may_finish_a_word_and_its_later_words_are_still_ranked():
    transcript = with_phrase("go to you", "g", "go to you", "g")
    assert (transcript.keys, [word.rank for word in transcript.words]) == (2, [None, 1, 2])
    assert [piece for piece in spans(transcript) if piece[1]] == [
        ("typed", "g"),
        ("tapped", "o to you"),
    ]


def test_touches_send_a_tap_for_each_letter_of_the_word_being_typed():
    asked = []

    async def ask(text, excluded, taps):
        asked.append((text, "".join(tap.keys[0].text for tap in taps)))
        return PredictResponse()

    message = "Well, they're quite right"
    transcript = asyncio.run(type_message(message, ask, Habits(touch_spread=0.4)))
    assert any(word.backspaces for word in transcript.words)
    assert all(re.split("[ ,]", text)[-1].lower() == keys for text, keys in asked)
    assert asked[-1][0] == message


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.sampled_from([*WORDS, *" ,'’a😀\u0301İß"]), min_size=1), st.sampled_from([0, 0.4])
)
def test_any_message_comes_out_right_and_every_key_is_accounted_for(pieces, slip_rate):
    message, seen = "".join(pieces), []
    habits = Habits(slip_rate=slip_rate)
    transcript = typed(message, habits=habits, seen=seen)
    assert seen[-1] == message
    assert transcript.keys == len(seen) - 1
    assert transcript.keys == transcript.fewest_keys + wasted_keys([transcript]).total()
    assert "".join(text for _, text in spans(transcript)) == message
    assert slip_rate or transcript.keys <= len(message)
