"""What the space key changes and what it leaves, one kind at a time, with the starter."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreword import Key, Keyboard, Options, Policy, Predictor, Tap
from foreword.block_list import BlockList
from foreword.errors import InvalidRequestError
from foreword.language import get_language
from tests.servers import run_foreword

KEYPAD = ("abc", "def", "ghi", "jkl", "mno", "pqrs", "tuv", "wxyz")


def on_space(predictor, text, **options):
    found = predictor.bar(text, Options(**options)).corrections
    if not (found and found[0].apply_on_space):
        return text
    return text.removesuffix(found[0].replaces) + found[0].text


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("it wasa", "it was a"),
        ("I am goinghome", "I am going home"),
        ("thanks alot", "thanks a lot"),
        ("not likebthat", "not like that"),
        ("see younlater", "see you later"),
        ("I need some thing", "I need something"),
        ("go to t he", "go to the"),
        ("see you tomor row", "see you tomorrow"),
        ("happy burthdsy", "happy birthday"),
        ("I kniq", "I know"),
        ("a pr0blem", "a problem"),
        ("I cant", "I can't"),
        ("I wont", "I won't"),
        ("Whats", "What's"),
        ("ok, lets go", "ok, let's go"),
        ("on monday", "on Monday"),
        ("in london", "in London"),
        ("Recieve it. I will recieve", "Recieve it. I will receive"),
        ("no prob\u00adlen", "no problem"),
    ],
)
def test_these_are_mended(starter, typed, meant):
    assert on_space(starter, typed) == meant


@pytest.mark.parametrize(
    "text",
    [
        *("Imran", "Theo", "Hi. Priya", "Done. Kofi", "by venmo", "the json", "run npm"),
        *("Café", "the entrée", "of aluminium", "new tyres", "my peni", "oh fuxk", "an mp3"),
        *("she lets", "on its", "it may be", "every day", "the X2", "a prob\u00adlem"),
    ],
)
def test_these_are_left_alone(starter, text):
    assert on_space(starter, text) == text


def test_no_capital_is_forced_without_sentence_capitals(starter):
    for text in ("on monday", "and i"):
        assert on_space(starter, text, no_sentence_capitals=True) == text


@pytest.mark.parametrize(("text", "word"), [("I ma", "may"), ("born in ma", "May")])
def test_case_follows_context(starter, text, word):
    assert word in [each.text for each in starter.suggest(text + "y", max_suggestions=50)]


def test_after_a_mark_a_small_letter_outweighs_the_form_that_is_usual_there(tmp_path):
    lines = ['She said "Glad to help".'] * 20 + ["We are so glad that you came."] * 60
    (tmp_path / "text.txt").write_text("\n".join(lines))
    options = ("--base", "none", "--min-sources", 1, "--out", tmp_path / "model.fwd")
    run_foreword("build", tmp_path / "text.txt", *options)
    predictor = Predictor.open(tmp_path / "model.fwd")
    assert predictor.suggest('She said "')[0].text == "Glad"
    assert predictor.suggest('She said "gl')[0].text == "glad"


def test_typed_capitals_are_kept_and_a_quotation_need_not_end_a_sentence(starter):
    assert all(each.text.startswith("FreeB") for each in starter.suggest("a FreeB")[:1])
    assert starter.suggest("a FreeB")
    assert "she" in [each.text for each in starter.suggest('"Why?" sh')]


@pytest.mark.parametrize(
    ("text", "entry", "replaces"),
    [
        ("ann@exa", "ann@example.org", "ann@exa"),
        ("Write to (ann@example.", "ann@example.org", "ann@example."),
        ("ann", "ann@example.org", "ann"),
        ("the x2", "X200", "x2"),
        ("in Port M", "Port Moody", "Port M"),
    ],
)
def test_an_own_entry_is_offered_all_the_way_as_given(starter, text, entry, replaces):
    found = starter.suggest(text, extra_words=[entry])
    assert (entry, replaces) in [(each.text, each.replaces) for each in found]


WORDS = ["the", "swine", "ful", "teh", "some", "thing", "wasa", "fu", "ck", "sh", "it", "lets"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*WORDS, " ", " ", "x"]), max_size=6).map("".join))
def test_corrections_are_sound_whatever_the_slots(starter, text):
    one, many = (starter.bar(text, Options(slots)) for slots in (1, 9))
    found = one.corrections
    assert found == many.corrections
    assert len(found) <= 3
    assert not any(each.apply_on_space for each in found[1:])
    assert all(text.endswith(each.replaces) and 0 < each.probability <= 1 for each in found)
    words = [word for each in found for word in each.text.lower().split()]
    assert not any(map(BlockList(get_language("en")).blocks, words))
    assert starter.suggest(text, max_suggestions=9) == many.suggestions


def test_there_are_none_if_the_operator_says_so(starter):
    assert not Predictor(starter.file, Policy(correct_typos=False)).bar("in teh").corrections


def test_taps_decide_between_words_and_steer_completions(starter):
    keyboard = Keyboard()

    def touches(*keys):
        """Each is nearest to its first letter, and leans towards its last."""
        ends = [(keyboard.centre(each[0]), keyboard.centre(each[-1])) for each in keys]
        return [keyboard.tap(*(0.55 * a + 0.45 * b for a, b in zip(*e, strict=True))) for e in ends]

    assert on_space(starter, "it is hir", taps=touches("h", "io", "rt")) == "it is hot"
    assert on_space(starter, "it is hir", taps=touches("h", "i", "re")) != "it is hot"
    found = starter.suggest("see you rim", taps=touches("rt", "io", "m"))
    assert found[0].text == "tomorrow"


def test_taps_serve_a_keypad_with_several_letters_to_a_key(starter):
    groups = [next(keys for keys in KEYPAD if letter in keys) for letter in "morning"]
    taps = [Tap([Key(letter, 1) for letter in keys]) for keys in groups]
    typed = "".join(keys[0] for keys in groups)
    assert on_space(starter, f"Good {typed}", taps=taps) == "Good morning"


@pytest.mark.parametrize(
    "taps",
    [[Tap([])] * 65, [Tap([Key("a", 1)] * 13)], [Tap([Key("a", float("nan"))])]],
    ids=["taps", "keys", "probability"],
)
def test_taps_past_a_limit_are_refused(starter, taps):
    with pytest.raises(InvalidRequestError):
        starter.suggest("a", taps=taps)
