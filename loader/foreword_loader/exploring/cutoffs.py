"""The Redis memory of a model that keeps the n-grams seen at least so many times."""

from collections.abc import Sequence
from dataclasses import dataclass

from foreword_loader.exploring.extrapolation import whole_corpus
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


def size_cutoffs(orders: Sequence[Order], dictionary_words: int, sample: float) -> list[Cutoff]:
    """For the whole corpus, of whose lines `orders` counted the share `sample`."""
    tallies = [whole_corpus(order.tallies[TOKEN], sample) for order in orders]
    contexts = [whole_corpus(order.contexts, sample) for order in orders[1:]]
    fixed = fixed_bytes(b"") + _BYTES_PER_DICTIONARY_WORD * dictionary_words
    cutoffs = []
    for least in CUTOFFS:
        ngrams = [int(tally[least:].sum()) for tally in tallies]
        sizes = [_BYTES_PER_WORD * ngrams[0]]
        for length, tally in enumerate(contexts, 1):
            rows = tally[least:].sum() * row_bytes(length, ngrams[0].bit_length())
            sizes.append(round(_PAGE_OVERHEAD * (rows + ENTRY_BYTES * ngrams[length])))
        cutoffs.append(Cutoff(least, ngrams, sizes, fixed + sum(sizes)))
    return cutoffs
