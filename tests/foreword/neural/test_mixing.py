import numpy as np
import pytest

from foreword.engine.needs import distribution
from foreword.neural.mixing import Mixer, Prompt
from foreword.text import NUMBER

BEFORE = "we will meet at the "


@pytest.fixture
def mix(model, primer, starter):
    """The n-grams' probabilities and the mixture's, if the neural model expects these words."""
    [engine] = starter.models
    history, size = engine.reader.context(BEFORE).history, len(engine.trie.tokens)
    starter.fetch(distribution(engine, history))
    ngrams, mixer = engine.ngrams.look_up(history), Mixer(engine.ngrams, model)

    def mix(*expected, replying_to=""):
        tokens = model.probabilities(model.window(primer, BEFORE)) / 2
        tokens[model.first_tokens(expected, after_space=True)] += 0.5 / max(1, len(expected))
        mixed = mixer.mix(ngrams, Prompt.of(BEFORE, replying_to), tokens).distribution
        return ngrams.dense(0, size), mixed.dense(0, size)

    return mix


def test_the_mixture_is_a_distribution_and_leaves_marks_alone(mix, starter):
    own, mixed = mix("station")
    assert mixed.sum() == pytest.approx(own.sum(), abs=0.02)
    marks = [word for word in map(starter.models[0].trie.find, (NUMBER, "</s>")) if word >= 0]
    assert marks
    np.testing.assert_allclose(mixed[marks], own[marks], rtol=0.01)


def test_a_word_that_the_neural_model_expects_gains(mix, starter):
    station = starter.models[0].trie.find("station")
    assert mix("station")[1][station] > 3 * mix("note")[1][station]


def test_a_word_of_the_message_being_answered_gains(mix, starter):
    marina = starter.models[0].trie.find("marina")
    named, other = (mix("note", replying_to=f"At the {place}?") for place in ("Marina", "bank"))
    assert named[1][marina] > 2 * other[1][marina]


def test_a_prompt_stays_the_same_while_a_word_pushes_the_window_on():
    before = "one two three " * 60
    assert Prompt.of(before[-511:], "Well?") == Prompt.of(before[-480:], "Well?")
