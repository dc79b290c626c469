"""Tallies of n-grams by their counts, and the commonest, from one pass of the loader's counter.

The counter saves most of its time by not listing the n-grams seen once. Their number is what is
left of an order's occurrences after those of the repeated n-grams.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from foreword_loader.arrays import Floats, Ints, starts_of
from foreword_loader.counting.counts import Counts, count_partition
from foreword_loader.counting.partitions import Records
from foreword_loader.counting.tokens import Block, TokenisedCorpus
from foreword_loader.exploring.lexicon import CONTENT, DECENT, OPEN, TOKEN, WORD, Lexicon
from foreword_loader.workspace import Workspace

TOP = 20
LONGEST_TOP = 4
TALLIED = 10  # The last place of a tally is for this count and all above.
_TALLIED_TRAITS = (TOKEN, OPEN, WORD)
_TOP_TRAITS = (DECENT, CONTENT)
# Up to this many tokens, a top list may well run short of repeated n-grams.
_SMALL_CORPUS = 1_000_000


@dataclass
class Order:
    """What is known of the n-grams of one order. The keys are traits."""

    tallies: dict[int, Ints]  # How many have each count.
    occurrences: dict[int, int]
    contexts: Ints  # A tally of their contexts, by the count of each one's commonest n-gram.
    top: dict[int, Ints]  # A row for each n-gram: its count, then its tokens.

    def __add__(self, other: Order) -> Order:
        return Order(
            {trait: tally + other.tallies[trait] for trait, tally in self.tallies.items()},
            {trait: sum_ + other.occurrences[trait] for trait, sum_ in self.occurrences.items()},
            self.contexts + other.contexts,
            {trait: _best(np.vstack((top, other.top[trait]))) for trait, top in self.top.items()},
        )


def count_occurrences(
    corpus: TokenisedCorpus, lexicon: Lexicon, order: int, workspace: Workspace
) -> list[dict[int, int]]:
    """For each order from 2, how often an n-gram with each trait occurs."""

    def work(block: Block) -> Ints:
        tokens = corpus.stream(block, lexicon.numbers)
        sentences = _run_lengths(tokens != lexicon.start)
        phrases = _run_lengths(tokens < len(lexicon.words))
        # A sentence gains a token at each end, and all but the last are open.
        runs = (sentences, 2), (sentences, 1), (phrases, 0)
        return np.array([[_windows(*run, n) for run in runs] for n in range(2, order + 1)])

    found = np.sum(list(workspace.map(work, corpus.blocks)), axis=0)
    return [dict(zip(_TALLIED_TRAITS, row, strict=True)) for row in found.tolist()]


def count_orders(
    records: Records, lexicon: Lexicon, occurrences: list[dict[int, int]], workspace: Workspace
) -> list[Order]:
    """Every order from 1."""
    list_singles = occurrences[0][TOKEN] <= _SMALL_CORPUS
    size = len(lexicon.tokens)

    def work(shards: range) -> tuple[list[Order], Counts]:
        levels, _ = count_partition(records, shards, lexicon.start, size.bit_length(), list_singles)
        found = []
        words: Ints | None = None
        for level in levels:
            words = level.parent if words is None else words.take(level.parent)
            found.append(_summarise(level.contexts, level.lengths, words, level.count, lexicon))
        return found, levels[0]

    longer: list[Order] = []
    counts = np.zeros(size)
    for found, bigrams in workspace.step("Counting", work, records.partitions):
        longer = [a + b for a, b in zip(longer, found, strict=True)] if longer else found
        np.add.at(counts, bigrams.parent, bigrams.count.astype(float))
    seen = np.flatnonzero(counts)
    orders = [_summarise(np.empty((1, 0), int), np.array([len(seen)]), seen, counts[seen], lexicon)]
    for order, occurring in zip(longer, occurrences, strict=True):
        for trait, tally in order.tallies.items():
            tally[1] += occurring[trait] - order.occurrences[trait]
        order.occurrences = occurring
        if order is not longer[0]:  # Every open n-gram is a context of the next order.
            order.contexts[1] += orders[-1].tallies[OPEN].sum() - order.contexts.sum()
        orders.append(order)
    return orders


def _run_lengths(holds: NDArray[np.bool_]) -> Ints:
    """How many runs of true values there are of each length. The last value is false."""
    lengths = np.bincount(np.diff(np.flatnonzero(~holds), prepend=-1) - 1)
    lengths[0] = 0
    return lengths


def _windows(run_lengths: Ints, padding: int, n: int) -> int:
    return int(run_lengths @ np.maximum(np.arange(len(run_lengths)) + padding - n + 1, 0))


def _summarise(
    contexts: Ints, lengths: Ints, words: Ints, counts: Floats, lexicon: Lexicon
) -> Order:
    """The arrays are laid out as in `Counts`."""
    everything = np.full(len(contexts), 0xFF, np.uint8)
    shared = reduce(np.bitwise_and, lexicon.traits.take(contexts.T), everything)
    traits = np.repeat(shared, lengths) & lexicon.traits.take(words)
    whole, starts = counts.astype(np.int64), starts_of(lengths)

    def top(trait: int) -> Ints:
        chosen = np.flatnonzero(traits & trait != 0)
        if len(chosen) > TOP:
            among = whole.take(chosen)
            chosen = chosen[among >= np.partition(among, -TOP)[-TOP]]
        rows = starts.searchsorted(chosen, "right") - 1
        return _best(np.column_stack((whole[chosen], contexts[rows], words[chosen])))

    by_trait = {trait: whole[traits & trait != 0] for trait in _TALLIED_TRAITS}
    return Order(
        {trait: _tally(chosen) for trait, chosen in by_trait.items()},
        {trait: int(chosen.sum()) for trait, chosen in by_trait.items()},
        _tally(np.maximum.reduceat(whole, starts[:-1])),
        {trait: top(trait) for trait in _TOP_TRAITS if contexts.shape[1] < LONGEST_TOP},
    )


def _tally(counts: Ints) -> Ints:
    return np.bincount(np.minimum(counts, TALLIED), minlength=TALLIED + 1)


def _best(rows: Ints) -> Ints:
    """The highest counts. Among equals, the n-gram with commoner words comes first."""
    return rows[np.lexsort((*rows.T[:0:-1], -rows[:, 0]))[:TOP]]
