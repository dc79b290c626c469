import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from foreword.errors import ForewordError
from foreword.neural import load_model
from foreword.neural.model import Window

SMOL = "HuggingFaceTB/SmolLM2-135M"
TEXT = "Thanks for the note. I want to see you at the station, and we will meet half-way!"
VARIANTS = [{}, {"num_key_value_heads": 4, "tie_word_embeddings": False}, {"model_type": "qwen2"}]
PRIMER = "We will meet at the station, and I want to see you.\nAre you half-way?\nThanks!\n"


def after(model, primer, text):
    return model.probabilities(model.window(primer, text))


def divergences(model, reference, text):
    """The reference reads the primer and the text as one."""
    primer = model.read_primer(PRIMER)
    tokens = model.window(primer, text).tokens
    exact = reference.probabilities(primer.tokens + tokens)[len(primer.tokens) :]
    windows = (Window(primer, tokens[: end + 1]) for end in range(len(tokens)))
    ours = np.array(list(map(model.probabilities, windows)))
    return (exact * np.log((exact + 1e-30) / (ours + 1e-30))).sum(axis=1)


def assert_company_changes_nothing(name, rounds):
    """Each text is read alone and whole by one model, and in shared scraps by another."""
    alone, crowded = load_model(name), load_model(name, state_bytes=0)
    own, shared = alone.read_primer(PRIMER), crowded.read_primer(PRIMER)
    rng = random.Random(0)
    for _ in range(rounds):
        texts = [" ".join(rng.choices(TEXT.split(), k=rng.randint(0, 30))) for _ in range(4)]
        texts.append(texts[0] + " you")
        windows, answers = [crowded.window(shared, text) for text in texts], []
        while len(answers) < len(texts):
            answers += crowded.advance(windows[len(answers) :], rng.randint(1, 12))
        for text, answer in zip(texts, answers, strict=True):
            np.testing.assert_allclose(answer, after(alone, own, text), rtol=1e-6)


@pytest.mark.parametrize("changes", VARIANTS)
def test_the_quantised_model_agrees_with_plain_float32(checkpoint, reference_of, changes):
    folder = checkpoint(**changes)
    gaps = divergences(load_model(str(folder)), reference_of(folder), TEXT)
    assert gaps.max() < 0.005


@pytest.mark.parametrize("changes", VARIANTS)
def test_an_answer_depends_on_neither_batch_nor_cache_nor_eviction(checkpoint, changes):
    assert_company_changes_nothing(str(checkpoint(**changes)), rounds=20)


def test_a_word_costs_only_its_own_tokens(model, primer):
    after(model, primer, "I want to ")
    assert model.unread(model.window(primer, "I want to see ")) == 1


def test_a_primer_changes_the_answer_and_is_not_read_again(model, primer):
    other = model.read_primer(PRIMER * 5)
    assert not np.allclose(after(model, primer, "I "), after(model, other, "I "))
    assert model.unread(model.window(other, "I want ")) == 1


def test_a_primer_that_is_too_long_is_refused(model, primer):
    with pytest.raises(ForewordError, match="at most 1,024 tokens"):
        model.read_primer(PRIMER * 100)


def test_old_state_makes_way_for_new(checkpoint):
    model = load_model(str(checkpoint()), state_bytes=0)
    primer = model.read_primer(PRIMER)
    after(model, primer, "I want to see")
    for digit in "123":
        after(model, primer, digit * 100)
    assert model.unread(model.window(primer, "I want to see")) == 4
    assert model.unread(model.window(primer, "3" * 100)) == 1


def test_a_sliding_text_keeps_its_state_for_most_words(model, primer):
    rng = random.Random(0)
    text, restarts = "", 0
    for word in rng.choices(TEXT.split(), k=600):
        text += word + " "
        restarts += model.unread(model.window(primer, text[-512:])) > 8
        after(model, primer, text[-512:])
        assert model.window(primer, text[-512:]) == model.window(primer, text[-1000:])
    assert restarts < 30


def test_a_typed_special_token_stays_text(model, primer):
    assert 0 not in model.window(primer, "<|endoftext|>").tokens
    assert model.first_tokens(["<|endoftext|>"], after_space=False)[0] != 0


@pytest.mark.parametrize(("context", "after_space"), [("I want ", True), ("half-", False)])
def test_a_first_token_is_the_one_that_would_follow_the_context(
    model, primer, context, after_space
):
    words = ["way", "station", "éclair", "Zebra"]
    place = len(model.window(primer, context).tokens)
    expected = [model.window(primer, context + word).tokens[place] for word in words]
    assert model.first_tokens(words, after_space=after_space).tolist() == expected


@settings(
    max_examples=30,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.text(max_size=20), st.integers(1, 500))
def test_any_text_gives_a_distribution(model, primer, text, repeats):
    assert after(model, primer, text * repeats).sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.full
def test_the_recommended_model(reference_of):
    hub = pytest.importorskip("huggingface_hub", reason="needs the neural extra")
    model = load_model(SMOL)
    primer = model.read_primer(PRIMER)
    [much] = model.first_tokens(["much"], after_space=True)
    assert after(model, primer, "Thank you very ").argmax() == much
    folder = Path(hub.hf_hub_download(SMOL, "model.safetensors")).parent
    assert divergences(model, reference_of(folder), TEXT).mean() < 0.03
    assert_company_changes_nothing(SMOL, rounds=5)
