import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from foreword.neural import load_model

SMOL = "HuggingFaceTB/SmolLM2-135M"
TEXT = "Thanks for the note. I want to see you at the station, and we will meet half-way!"
VARIANTS = [{}, {"num_key_value_heads": 4, "tie_word_embeddings": False}, {"model_type": "qwen2"}]


def divergences(model, reference, text):
    window = model.window(text)
    exact = reference.probabilities(window)
    ours = np.array([model.advance([window[: end + 1]], 99)[0] for end in range(len(window))])
    return (exact * np.log((exact + 1e-30) / (ours + 1e-30))).sum(axis=1)


def assert_company_changes_nothing(name, rounds):
    """Each text is read alone and whole by one model, and in shared scraps by another."""
    alone, crowded = load_model(name), load_model(name, state_bytes=0)
    rng = random.Random(0)
    for _ in range(rounds):
        texts = [" ".join(rng.choices(TEXT.split(), k=rng.randint(0, 30))) for _ in range(4)]
        texts.append(texts[0] + " you")
        windows, answers = [crowded.window(text) for text in texts], []
        while len(answers) < len(texts):
            answers += crowded.advance(windows[len(answers) :], rng.randint(1, 12))
        for text, answer in zip(texts, answers, strict=True):
            np.testing.assert_allclose(answer, alone.probabilities(text), rtol=1e-6)


@pytest.mark.parametrize("changes", VARIANTS)
def test_the_quantised_model_agrees_with_plain_float32(checkpoint, reference_of, changes):
    folder = checkpoint(**changes)
    gaps = divergences(load_model(str(folder)), reference_of(folder), TEXT)
    assert gaps.max() < 0.005
    assert gaps[0] < 1e-5  # The start token is not quantised.


@pytest.mark.parametrize("changes", VARIANTS)
def test_an_answer_depends_on_neither_batch_nor_cache_nor_eviction(checkpoint, changes):
    assert_company_changes_nothing(str(checkpoint(**changes)), rounds=20)


def test_a_word_costs_only_its_own_tokens(model):
    model.probabilities("I want to ")
    assert model.unread(model.window("I want to see ")) == 1


def test_old_state_makes_way_for_new(checkpoint):
    model = load_model(str(checkpoint()), state_bytes=0)
    model.probabilities("I want to see")
    for digit in "123":
        model.probabilities(digit * 100)
    assert model.unread(model.window("I want to see")) == 4
    assert model.unread(model.window("3" * 100)) == 1


def test_a_sliding_text_keeps_its_state_for_most_words(model):
    rng = random.Random(0)
    text, restarts = "", 0
    for word in rng.choices(TEXT.split(), k=600):
        text += word + " "
        restarts += model.unread(model.window(text[-512:])) > 8
        model.probabilities(text[-512:])
        assert model.window(text[-512:]) == model.window(text[-1000:])
    assert restarts < 30


def test_a_typed_special_token_stays_text(model):
    assert 0 not in model.window("<|endoftext|>")[1:]
    assert model.first_tokens(["<|endoftext|>"], after_space=False)[0] != 0


@pytest.mark.parametrize(("context", "after_space"), [("I want ", True), ("half-", False)])
def test_a_first_token_is_the_one_that_would_follow_the_context(model, context, after_space):
    words = ["way", "station", "éclair", "Zebra"]
    expected = [model.window(context + word)[len(model.window(context))] for word in words]
    assert model.first_tokens(words, after_space=after_space).tolist() == expected


@settings(
    max_examples=30,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.text(max_size=20), st.integers(1, 500))
def test_any_text_gives_a_distribution(model, text, repeats):
    assert model.probabilities(text * repeats).sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.full
def test_the_recommended_model(reference_of):
    hub = pytest.importorskip("huggingface_hub", reason="needs the neural extra")
    model = load_model(SMOL)
    [much] = model.first_tokens(["much"], after_space=True)
    assert model.probabilities("Thank you very ").argmax() == much
    folder = Path(hub.hf_hub_download(SMOL, "model.safetensors")).parent
    assert divergences(model, reference_of(folder), TEXT).mean() < 0.03
    assert_company_changes_nothing(SMOL, rounds=5)
