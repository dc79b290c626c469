"""Phrases, next keys, a second language, scores, and a store that is away."""

import math

import pytest

from foreword import Options, Policy, Predictor
from foreword.engine.keystroke import Keystroke
from foreword.engine.needs import NeuralPass
from tests.corpora import Tables

REPLIES = [
    *["Your booking is confirmed, and Ann will call you on Monday."] * 20,
    *["It costs about 40 pounds.", "Go away damn it.", "We can.", "We will.", "We do."] * 20,
    *["We are.", "We did.", "We must."] * 20,
]


@pytest.fixture(scope="module")
def support(build_model):
    return Predictor.open(build_model(REPLIES))


def phrase(predictor, text, **options):
    found = predictor.bar(text, Options(phrase=True, **options)).phrase
    return found and text.removesuffix(found.replaces) + found.text


def test_a_phrase_has_its_case_and_punctuation(support):
    assert phrase(support, "Your bo") == REPLIES[0].removesuffix(".")
    assert support.bar("Your bo").phrase is None


def test_a_phrase_stops_at_a_placeholder_a_blocked_word_or_a_doubt(support):
    assert phrase(support, "It co") == "It costs about"
    assert phrase(support, "Go") in (None, "Go away")
    assert "damn" in phrase(Predictor(support.file, Policy(allow_swearing=True)), "Go a")
    assert phrase(support, "Your bo", exclude=["confirmed"]) == "Your booking is"
    assert phrase(support, "We ") is None


def test_a_phrase_takes_at_most_one_round_trip_for_each_word(support):
    cold = Predictor(support.file)
    keystroke, trips = Keystroke(cold.models, "Your ", Options(phrase=True)), 0
    for need in keystroke.answer():
        trips += 1
        for _, wanted in need:
            wanted.pages = list(map(cold.file.page, wanted.keys))
    assert 2 < trips <= 1 + len(keystroke.reply.phrase.text.split())


@pytest.mark.parametrize(
    ("text", "likeliest"), [("How are ", "y"), ("Thank yo", "u"), ("Thank you", " "), ("zqx", None)]
)
def test_next_keys_sum_to_one_and_leave_no_letter_out(starter, text, likeliest):
    keys = starter.bar(text, Options(next_keys=True)).next_keys
    assert sum(key.probability for key in keys) == pytest.approx(1)
    assert set("abcdefghijklmnopqrstuvwxyz' ") <= {key.text for key in keys if key.probability}
    assert likeliest in (None, keys[0].text)


def test_next_keys_follow_a_requests_own_words(starter):
    options = Options(next_keys=True, extra_words=["Zqxv"])
    assert starter.bar("ask zq", options).next_keys[0].text == "x"


def test_the_words_typed_choose_the_language_whichever_is_named_first(starter, build_model):
    german = build_model(["wir sind heute nicht dick und du bist morgen da"] * 5, language="de")
    for first, second in ((starter.file.path, german), (german, starter.file.path)):
        both = Predictor.open(first, also=[second])
        assert both.suggest("wir sind heute n")[0].text == "nicht"
        assert both.suggest("I am sorry, I do n")[0].text == "not"
        assert not any(each.apply_on_space for each in both.bar("it is the bist").corrections)
        assert "dick" in [each.text for each in both.suggest("wir sind heute nicht di")]


def test_emoji_take_no_slot(starter):
    reply = starter.bar("I want pizza", Options(max_emoji=1))
    assert [(each.text, each.replaces) for each in reply.emoji] == [("🍕", "pizza")]
    assert reply.suggestions == starter.suggest("I want pizza")


def test_a_score_is_the_product_of_the_tokens_probabilities(support):
    tables, tokens = Tables(support.file.path), ["<s>", "we", "<unk>", ",", "ann", "</s>"]
    steps = (tables.after(tokens[:at])[tokens[at]] for at in range(1, len(tokens)))
    expected = sum(map(math.log10, steps))
    score = support.score("We zorb, Ann.\nWe zorb, Ann")
    assert (score.tokens, score.words, score.unknown) == (10, 6, 2)
    assert score.log10_probability == pytest.approx(2 * expected)
    assert score.perplexity == pytest.approx(10 ** (-expected / 5))


def is_sure(reply):
    return any(each.apply_on_space for each in (*reply.suggestions, *reply.corrections))


def test_nothing_is_sure_without_the_tables_or_the_profile(starter):
    cold = Predictor(starter.file)
    keystroke = Keystroke(cold.models, "no problen", Options())
    assert list(keystroke.answer())  # Its needs are left unmet.
    assert keystroke.reply.degraded
    assert keystroke.reply.corrections
    assert not is_sure(keystroke.reply)

    keystroke = Keystroke(cold.models, "no problen", Options())
    keystroke.is_whole = False
    assert not is_sure(cold.run(keystroke))
    assert is_sure(cold.bar("no problen"))


def test_a_late_neural_pass_does_not_stop_corrections(starter):
    starter.bar("no problen")
    keystroke = Keystroke(starter.models, "no problen", Options(), neural=starter.models)
    assert [type(need) for need in keystroke.answer()] == [NeuralPass]
    assert (keystroke.reply.degraded, keystroke.reply.neural) == (True, False)
    assert is_sure(keystroke.reply)
