import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreword import Policy, Predictor
from foreword.block_list import BlockList
from foreword.errors import InvalidRequestError
from foreword.language import get_language
from tests.corpora import Tables, babble, histories

ENGLISH = get_language("en")
BITS = ["the ", "Shit", "fuk", "i", "u", "2day", "dont", "İ", "ß", "\u0301", *" \n.'’-\"@aestTH"]
TEXT = st.lists(st.sampled_from(BITS) | st.characters(), max_size=30).map("".join)
WORDS = st.lists(TEXT.map(lambda text: text[:48]), max_size=3)


@settings(max_examples=600)
@given(TEXT, TEXT, WORDS, WORDS, st.integers(1, 8))
def test_any_request_gets_a_sound_bar(starter, text, after, exclude, extra, slots):
    bar = starter.suggest(
        text, max_suggestions=slots, text_after=after, exclude=exclude, extra_words=extra
    )
    words = [ENGLISH.case.fold(suggestion.text) for suggestion in bar]
    probabilities = [suggestion.probability for suggestion in bar]
    assert len(set(words)) == len(words) <= slots
    assert not set(words) & set(map(ENGLISH.case.fold, exclude))
    assert not any(map(BlockList(ENGLISH).blocks, words))
    assert probabilities == sorted(probabilities, reverse=True)
    assert not any(suggestion.apply_on_space for suggestion in bar[1:])
    for suggestion in bar:
        assert 0 < suggestion.probability <= 1
        assert suggestion.text[0].isalpha() or extra
        assert text.endswith(suggestion.replaces)
        assert after.startswith(suggestion.replaces_after)


@settings(max_examples=30)
@given(
    st.lists(
        st.sampled_from(["Zorb ", "the ", "how are ", ". ", "x" * 90, "yo", "t"]), max_size=300
    )
)
def test_only_the_last_512_code_points_matter(starter, parts):
    text = "".join(parts)
    assert starter.suggest(text) == starter.suggest(text[-512:])


@pytest.mark.parametrize(
    "text",
    [
        "Teh waether in London is lvoely today, isnt it? SEE YOU Tomorow at 5",
        'Zorb met Zorba.Zorb said:"half-finished  - e.g. Mr. Zed’s"...\nu r 2 late, Zo' * 8,
    ],
    ids=["short", "past the window"],
)
def test_an_answer_does_not_depend_on_what_was_asked_before(starter, text):
    ends = range(len(text) + 1)
    typed_in_order = [starter.suggest(text[:end]) for end in ends]
    other = Predictor(starter.file)
    assert [other.suggest(text[:end]) for end in reversed(ends)] == typed_in_order[::-1]


def test_predictions_and_completions_are_the_models_top_k(build_model):
    lines = babble(2000)
    path = build_model(lines, language="xx", budget=1_400_000)
    tables, predictor = Tables(path), Predictor.open(path, Policy(correct_typos=False))
    for history in histories(lines):
        after = tables.after(history)
        for prefix in ("", "b", "ka"):
            expected = [p for w, p in after.items() if w.isalpha() and w.startswith(prefix)]
            found = predictor.suggest(" ".join([*history[1:], prefix]), max_suggestions=5)
            assert [s.probability for s in found] == pytest.approx(sorted(expected)[::-1][:5], 0.02)


@pytest.mark.parametrize(
    "options",
    [
        {"max_suggestions": 51},
        {"exclude": ["a"] * 1001},
        {"extra_words": ["a" * 49]},
        {"exclude": "a"},
    ],
)
def test_a_request_past_a_limit_is_refused(starter, options):
    with pytest.raises(InvalidRequestError):
        starter.suggest("a", **options)


def test_a_model_is_freed_as_soon_as_it_is_replaced(small_model):
    predictor = Predictor.open(small_model)
    predictor.bar("How are yuo")
    model = weakref.ref(predictor.models[0])
    del predictor
    assert model() is None
