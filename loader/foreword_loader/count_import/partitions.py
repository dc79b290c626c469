"""Arranging another tool's counts as our own counter leaves them, a partition at a time.

As in `counting/partitions.py`, a partition holds the n-grams whose last context word is in one
range. The tables may lack whole orders, and rare n-grams: what they leave out counts as singles.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from foreword.progress import progress
from foreword_loader.arrays import Floats, Ints, run_sums, starts_of
from foreword_loader.count_import.buckets import Buckets
from foreword_loader.counting.corpus_counts import Unigrams
from foreword_loader.counting.counts import TALLIED, Counts, tally
from foreword_loader.formats.ngrams import word_columns
from foreword_loader.modelling.given import closed, links
from foreword_loader.workspace import Scratch, Stored

BUCKET_ROWS = 200_000
_NO_WORD = -1  # Pads a shorter n-gram on the left.


@dataclass
class ImportedCounts:
    unigrams: Unigrams
    tallies: Ints  # A row for each order from 2.
    partitions: int
    partition: Callable[[int], list[Counts]]


def count_imported(
    ngrams: Callable[[], Iterator[tuple[Ints, Floats]]],
    *,
    order: int,
    start: int,
    size: int,
    most_rows: int,
    scratch: Scratch,
) -> ImportedCounts:
    """`ngrams` gives ids and counts, and is called twice. None is longer than `order`.

    A partition of more than `most_rows` n-grams keeps only the commonest.
    """
    unigram_counts, rows_by_word = np.zeros(size), np.zeros(size, np.int64)
    for ids, counts in ngrams():
        if ids.shape[1] == 1:
            unigram_counts += np.bincount(ids[:, 0], counts, size)
        else:
            rows_by_word += np.bincount(ids[:, -2], minlength=size)
    given, as_contexts = (_NgramBuckets(rows_by_word, order, scratch) for _ in range(2))
    for ids, counts in ngrams():
        if ids.shape[1] > 1:
            given.add(ids, counts, ids[:, -2])

    stored: list[list[dict[str, Stored]]] = []
    explained, extensions = np.zeros((2, size))
    tallies = np.zeros((order - 1, TALLIED + 1), np.int64)
    with progress("Counting", len(given.partitions), "part") as bar:
        for buckets in given.partitions:
            levels = _levels(given.commonest(buckets, most_rows), order, size)
            explained += np.bincount(levels[0].parent, levels[0].count, size)
            extensions += np.bincount(levels[0].parent, minlength=size)
            tallies += [tally(level.adjusted) for level in levels]
            for ids, level in zip(_ngram_ids(levels[:-1]), levels, strict=False):
                as_contexts.add(ids, level.count, ids[:, -1])
            stored.append([_put(level, scratch) for level in levels])
            bar.update()
    unigram_counts = np.maximum(unigram_counts, explained)
    adjusted = extensions + unigram_counts - explained
    adjusted[start] = 0

    def partition(number: int) -> list[Counts]:
        return [
            Counts(**{name: scratch.get(array) for name, array in level.items()}, weight=None)
            for level in stored[number]
        ]

    # A context's own count is in another partition, and known only now.
    for number, buckets in enumerate(given.partitions):
        levels = partition(number)
        totals: list[Floats] = [unigram_counts.take(levels[0].contexts[:, 0])]
        totals += as_contexts.counts_of([level.contexts for level in levels[1:]], buckets)
        for level, total, arrays in zip(levels, totals, stored[number], strict=True):
            listed = run_sums(level.count, starts_of(level.lengths))
            arrays["singles"] = scratch.put(np.maximum(total - listed, 0))
    return ImportedCounts(Unigrams(unigram_counts, adjusted, None), tallies, len(stored), partition)


class _NgramBuckets:
    """N-grams by one of their words. A common word's are spread over several buckets by hash."""

    def __init__(self, rows_by_word: Ints, order: int, scratch: Scratch) -> None:
        self._rows, self._starts = rows_by_word, starts_of(rows_by_word)
        self._columns = word_columns(order)
        steps = np.arange(0, self._starts[-1] + BUCKET_ROWS, BUCKET_ROWS).clip(0, self._starts[-1])
        between_words = np.unique(self._starts[self._starts.searchsorted(steps)])
        bounds = np.union1d(steps, between_words)
        self.partitions = [range(*ends) for ends in pairwise(bounds.searchsorted(between_words))]
        schema = pl.Schema({**dict.fromkeys(self._columns, pl.Int32), "value": pl.Float64})
        self._buckets = Buckets(bounds, schema, scratch)

    def add(self, ids: Ints, counts: Floats, words: Ints) -> None:
        """Leaves out the n-grams whose word has no rows, as no partition would read them."""
        rows = self._frame(ids).with_columns(value=counts, word=words)
        rows = rows.filter(self._rows.take(words) > 0).group_by(*self._columns, "word").sum()
        words = rows["word"].to_numpy()
        hashes = rows.select(self._columns).hash_rows().to_numpy()
        spread = (hashes % self._rows.take(words).astype(np.uint64)).astype(np.int64)
        self._buckets.add(rows.drop("word"), self._starts.take(words) + spread)

    def commonest(self, buckets: range, most: int) -> pl.DataFrame:
        """Of equally common n-grams the shorter stay."""
        kept = self._totals(buckets[0])
        for bucket in buckets[1:]:
            kept = pl.concat([kept, self._totals(bucket)])
            if len(kept) > most:
                length = pl.sum_horizontal(pl.col(self._columns) != _NO_WORD)
                kept = kept.bottom_k(most, by=[-pl.col("value"), length, *self._columns])
        return kept

    def counts_of(self, wanted: list[Ints], buckets: range) -> list[Floats]:
        """The count of each n-gram in each array, or 0."""
        frames = [self._frame(ids) for ids in wanted]
        totals = [np.zeros(len(ids)) for ids in wanted]
        for rows in map(self._buckets.read, buckets):
            for frame, total in zip(frames, totals, strict=True):
                found = frame.join(rows, self._columns, "left", maintain_order="left")
                total += found["value"].fill_null(0).to_numpy()
        return list(totals)

    def _totals(self, bucket: int) -> pl.DataFrame:
        return self._buckets.read(bucket).group_by(self._columns).sum()

    def _frame(self, ids: Ints) -> pl.DataFrame:
        padding = len(self._columns) - ids.shape[1]
        padded = np.pad(ids, ((0, 0), (padding, 0)), constant_values=_NO_WORD)
        return pl.DataFrame(padded, self._columns, orient="row")


def _levels(rows: pl.DataFrame, order: int, size: int) -> list[Counts]:
    """One partition's counts for each order from 2, with no singles yet."""
    columns = word_columns(order)
    length = pl.sum_horizontal(pl.col(columns) != _NO_WORD)
    frames = closed(
        [
            rows.filter(length == n).select(
                **dict(zip(word_columns(n), columns[-n:], strict=True)), value="value"
            )
            for n in range(1, order + 1)
        ],
        size,
    )
    levels: list[Counts] = []
    for frame, (parent, starts, contexts, _) in reversed(
        list(zip(frames[1:], links(frames), strict=True))
    ):
        count = adjusted = frame["value"].fill_null(0).to_numpy()
        if levels:
            # An n-gram is as common as its extensions to the left, and each of those counts once.
            explained = np.bincount(levels[-1].parent, levels[-1].count, len(count))
            count = np.maximum(count, explained)
            adjusted = np.bincount(levels[-1].parent, minlength=len(count)) + count - explained
        singles = np.zeros(0)
        levels.append(Counts(contexts, np.diff(starts), singles, parent, count, adjusted, None))
    return levels[::-1]


def _ngram_ids(levels: list[Counts]) -> Iterator[Ints]:
    words = None
    for level in levels:
        words = level.parent if words is None else words.take(level.parent)
        yield np.column_stack([level.contexts.repeat(level.lengths, axis=0), words])


def _put(level: Counts, scratch: Scratch) -> dict[str, Stored]:
    return {name: scratch.put(array) for name, array in vars(level).items() if array is not None}
