from array import array

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreword.model.distribution import Distribution, Row, get_codec
from foreword.model.pages import find_row
from foreword_loader.modelling.paging import paginate
from foreword_loader.modelling.pruning import Rows

SIZE = 120
# Several, since a row keeps what it sorted for one call, and the next may need more of it.
COUNTS = st.lists(st.integers(1, 50), min_size=1, max_size=3)


@settings(max_examples=300)
@given(st.integers(0, 2**32), st.integers(0, SIZE), st.integers(0, SIZE), COUNTS)
def test_the_top_k_are_those_of_brute_force_even_where_backing_off_gives_more(seed, a, b, counts):
    chance, codec = np.random.default_rng(seed), get_codec(SIZE)
    rows = []
    for order in (4, 3, 2, 1):
        words = np.sort(chance.permutation(SIZE)[: chance.integers(SIZE) if order > 1 else SIZE])
        entries = codec.encode(words, chance.choice(chance.random(30) ** 4, len(words)))
        rows.append(Row(array("I", entries.tobytes()), 2 * chance.random(), order))
    weights = chance.choice([0, 0.2, 1], SIZE).tolist()
    expected = {}
    for row in reversed(rows):
        expected = {word: p * row.backoff for word, p in expected.items()}
        expected |= dict(zip(*(part.tolist() for part in codec.decode(row.entries)), strict=True))
    low, high = sorted((a, b))
    scores = [expected[word] * weights[word] for word in range(low, high) if weights[word]]

    for count in counts:
        found = Distribution(rows, codec).top(low, high, count, weights)

        assert [score for score, _, _ in found] == pytest.approx(sorted(scores)[::-1][:count])
        for score, word, _ in found:
            assert low <= word < high
            assert score == pytest.approx(expected[word] * weights[word])
        assert len({word for _, word, _ in found}) == len(found)


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.integers(1, 4), st.sampled_from([900, 70_000, 2**18, 2**20]))
def test_pages_hold_exactly_their_rows(seed, context_length, size):
    chance, codec = np.random.default_rng(seed), get_codec(size)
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
