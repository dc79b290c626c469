"""The Redis memory of a model that keeps the n-grams seen at least so many times."""

from collections.abc import Sequence
from dataclasses import dataclass

from foreword_loader.exploring.lexicon import TOKEN
from foreword_loader.exploring.ngrams import TALLIED, Order
from foreword_loader.modelling.footprint import ENTRY_BYTES, fixed_bytes, row_bytes

CUTOFFS = (1, 2, 3, 4, 5, TALLIED)

# Typical of models that were built. A small one wastes more, in pages that are part full.
_PAGE_OVERHEAD = 1.1
_BYTES_PER_WORD = 12
_BYTES_PER_DICTIONARY_WORD = 4


@dataclass
class Cutoff:
    min_count: int
    ngrams: list[int]  # How many are kept, of each order from 1.
    bytes_by_order: list[int]
    redis_bytes: int  # Those, with the server itself and the dictionary.


def size_cutoffs(orders: Sequence[Order], dictionary_words: int) -> list[Cutoff]:
    fixed = fixed_bytes(b"") + _BYTES_PER_DICTIONARY_WORD * dictionary_words
    cutoffs = []
    for least in CUTOFFS:
        ngrams = [int(order.tallies[TOKEN][least:].sum()) for order in orders]
        sizes = [_BYTES_PER_WORD * ngrams[0]]
        for length, order in enumerate(orders[1:], 1):
            rows = order.contexts[least:].sum() * row_bytes(length, ngrams[0].bit_length())
            sizes.append(round(_PAGE_OVERHEAD * (rows + ENTRY_BYTES * ngrams[length])))
        cutoffs.append(Cutoff(least, ngrams, sizes, fixed + sum(sizes)))
    return cutoffs
