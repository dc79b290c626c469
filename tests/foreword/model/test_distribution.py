import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreword.errors import DamagedModelError
from foreword.model.codec import Codec
from foreword.model.distribution import Layout, Row
from foreword.model.pages import find_row
from foreword_loader.modelling.paging import paginate
from foreword_loader.modelling.pruning import Rows
from tests.corpora import random_distribution


@given(st.integers(0, 2**32))
def test_a_word_has_the_probability_of_the_longest_context_that_lists_it(seed):
    tokens = [f"{number:03}" for number in range(120)]
    distribution, expected = random_distribution(tokens, np.random.default_rng(seed))
    assert list(map(distribution.probability, range(120))) == pytest.approx(expected)
    assert distribution.dense(7, 99) == pytest.approx(expected[7:99], rel=1e-4)


@pytest.mark.parametrize("words", [[1, 0], [1, 1], [0, 3]])
def test_a_row_whose_words_are_out_of_order_or_of_range_is_refused(words):
    entries = Codec(3).encode(np.array(words), np.array([0.1, 0.2]))
    with pytest.raises(DamagedModelError):
        Row(entries.tobytes(), Layout(["a", "b", "c"]), 1.0, 2)


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.integers(1, 4), st.sampled_from([900, 70_000, 2**18, 2**20]))
def test_pages_hold_exactly_their_rows(seed, context_length, size):
    chance, codec = np.random.default_rng(seed), Codec(size)
    few_words = [0, size - 1, *chance.integers(size, size=7)]
    everything = np.unique(chance.choice(few_words, (900, context_length)), axis=0)
    contexts = chance.permutation(everything)[::2]
    lengths = chance.choice([1, 2, 40, 600], len(contexts), p=[0.6, 0.3, 0.05, 0.05])
    words = np.concatenate([np.arange(length) for length in lengths])
    backoff = chance.random(len(contexts)) + 0.01
    pages = paginate(Rows(contexts, lengths, backoff, words, chance.random(len(words))), codec)
    assert pages == sorted(pages)

    expected = dict(zip(map(tuple, contexts), zip(lengths, backoff, strict=True), strict=True))
    for context in everything.tolist():
        key = codec.keys(context)[-1]
        page = max((page for page in pages if page[: len(key)] <= key), default=b"")
        row = find_row(page, key)
        if tuple(context) in expected:
            length, weight = expected[tuple(context)]
            assert codec.decode(row[0])[0].tolist() == list(range(length))
            assert row[1] == pytest.approx(weight, rel=1e-3)
        else:
            assert row is None
