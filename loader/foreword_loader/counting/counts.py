"""Counting one partition's n-grams, of every order, with one sort for each.

Records sorted as n-grams are sorted again, stably, by the token to their left. That leaves them in
order as (n+1)-grams, with each context's together.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foreword_loader.arrays import Floats, Ints, ranges, run_starts, run_sums, sort, starts_of
from foreword_loader.counting.partitions import Records, Shard

TALLIED = 5  # N-grams are tallied by counts of 1 to 4, and 5 or more.
_SOURCE_BITS = 32


@dataclass
class Counts:
    """The n-grams of one order, each context's together and in word order."""

    # For each context:
    contexts: Ints  # Its words, oldest first.
    lengths: Ints  # How many n-grams it has here.
    singles: Floats  # The weight of those that it has besides, which are too rare to list.
    # For each n-gram:
    parent: Ints  # The one without its oldest word, in the order below; for a bigram, the word.
    count: Floats
    adjusted: Floats  # How many different words come before it; its count if none can.
    weight: Floats | None  # What each of those is worth, if the corpora are weighted.
    held: NDArray[np.bool_] | None = None  # For bigrams: whether enough sources use it.

    def arrays(self) -> list[Any]:
        return [getattr(self, column.name) for column in fields(self)]


def tally(counts: Floats | Ints) -> Ints:
    return np.bincount(np.minimum(counts, TALLIED).astype(np.intp), minlength=TALLIED + 1)


def count_partition(
    records: Records, shards: range, start: int, word_bits: int, list_singles: bool
) -> tuple[list[Counts], Ints]:
    """The counts of orders 2 and up, and for each order a tally of the adjusted counts.

    Most long n-grams occur once. Unless `list_singles`, those above bigrams are only summed for
    each context, and a context that has nothing else is not extended. The same goes for those that
    too few sources use. Every bigram is listed, as the unigrams are counted from them.
    """
    order, min_sources = records.order, records.min_sources
    parts = [
        _count_shard(records.shard(shard), order, min_sources, start, word_bits, list_singles)
        for shard in shards
    ]
    tallies = np.sum([part.tallies for part in parts], axis=0)
    levels = parts[0].levels if len(parts) == 1 else _merge([part.levels for part in parts])
    tallies[0] = tally(levels[0].adjusted)
    if min_sources > 1:
        # A bigram's sources may be spread over the shards of its first word.
        holders = np.sort(np.concatenate([part.holders for part in parts]))
        bigrams = holders.take(run_starts(holders)[:-1]) >> _SOURCE_BITS
        levels[0].held = np.diff(run_starts(bigrams)) >= min_sources
    return levels, tallies


def only_held(levels: list[Counts]) -> list[Counts]:
    """Without the bigrams that too few sources use. No listed trigram ends with one."""
    bigrams, *longer = levels
    if (held := bigrams.held) is None:
        return levels
    starts, numbers = starts_of(bigrams.lengths), starts_of(held).astype(np.int32)
    lengths = np.diff(numbers.take(starts))
    mass = bigrams.adjusted * (1 if bigrams.weight is None else bigrams.weight)
    singles = run_sums(mass * ~held, starts).astype(np.float32)
    alive = lengths > 0
    kept = Counts(
        bigrams.contexts[alive],
        lengths[alive],
        singles[alive],
        bigrams.parent[held],
        bigrams.count[held],
        bigrams.adjusted[held],
        None if bigrams.weight is None else bigrams.weight[held],
    )
    trigrams = [replace(level, parent=numbers.take(level.parent)) for level in longer[:1]]
    return [kept, *trigrams, *longer[1:]]


class _ShardCounts(NamedTuple):
    levels: list[Counts]
    tallies: Ints
    holders: Ints  # For each bigram, its number above each of its first few sources.


@dataclass
class _Runs:
    """The n-grams of one order, as runs of sorted records."""

    records: Ints  # Which record is at each place.
    starts: Ints
    context_starts: Ints
    parent: Ints
    count: Ints = field(init=False)

    def __post_init__(self) -> None:
        self.count = np.diff(self.starts)


def _count_shard(
    shard: Shard, order: int, min_sources: int, start: int, word_bits: int, list_singles: bool
) -> _ShardCounts:
    records, weights, sources = shard
    columns = np.ascontiguousarray(records.T[order - 1 :: -1])  # Newest first.
    holders: Ints = np.zeros(0, np.int64)
    tallies = np.zeros((order - 1, TALLIED + 1), np.int64)
    levels: list[Counts] = []
    reaches = np.ones(len(records), bool)  # Whether a record's sentence is long enough.
    runs = _bigrams(columns, word_bits)
    listed_below = np.empty(0, np.int32)
    for n in range(2, order + 1):
        tallies[n - 2, 1] = np.count_nonzero(reaches) - len(runs.records)  # Those dropped below.
        reaches &= columns[n - 1] != start
        weight = None if weights is None else _mean_weights(runs, weights)
        listed = np.full(len(runs.count), list_singles or n == 2) | (runs.count > 1)
        if weight is not None:
            listed |= weight >= 2
        if sources is not None and n == 2:
            holders = _holders(runs, sources, min_sources)
        elif sources is not None:
            listed = _is_held(runs, sources, min_sources)
        kept = np.flatnonzero(listed)
        numbers = starts_of(listed)
        lengths = np.diff(numbers.take(runs.context_starts))
        alive = np.flatnonzero(lengths)
        firsts = runs.context_starts.take(alive)
        sizes = runs.context_starts.take(alive + 1) - firsts
        contexts = records.take(runs.records.take(runs.starts.take(firsts)), axis=0)
        contexts = contexts[:, order - n : order - 1]
        lengths = lengths.take(alive)
        # What one source repeats counts no more than what a few say once.
        unlisted = np.minimum(runs.count, max(1, min_sources - 1)) * ~listed
        singles = run_sums(unlisted if weight is None else unlisted * weight, runs.context_starts)
        singles = singles.take(alive)

        count = adjusted = runs.count.take(kept)
        parent = runs.parent.take(kept)
        if n > 2:
            parent = listed_below.take(parent)
        worth = None if weight is None else weight.take(kept)
        tallies[n - 2, 1:] += tally(unlisted)[1:]
        if n < order:
            goes_on = np.flatnonzero(contexts[:, 0] != start)
            runs = _extend(runs, firsts[goes_on], sizes[goes_on], columns[n], word_bits)
            before = np.bincount(runs.parent, minlength=len(listed)).take(kept)
            adjusted = np.where(before > 0, before, count)
            if weights is not None and worth is not None:
                total = np.bincount(runs.parent, _mean_weights(runs, weights), len(listed))
                worth = np.where(before > 0, total.take(kept) / adjusted, worth)
        tallies[n - 2] += tally(adjusted)
        listed_below = numbers.astype(np.int32)
        levels.append(
            Counts(
                np.ascontiguousarray(contexts),
                lengths.astype(np.int32),
                singles.astype(np.float32),
                parent.astype(np.int32),
                count.astype(np.float32),
                adjusted.astype(np.float32),
                None if worth is None else worth.astype(np.float32),
            )
        )
    return _ShardCounts(levels, tallies, holders)


def _first_sources(
    runs: _Runs, ngrams: Ints, sources: Ints, most: int
) -> Iterator[tuple[Ints, Ints]]:
    """The n-grams with their first source, those that have a second with that, and so on.

    Sorting kept each n-gram's records in order of source, so few of them need to be looked at.
    """
    places, stops = runs.starts.take(ngrams), runs.starts.take(ngrams + 1)
    for _ in range(most):
        source = sources.take(runs.records.take(places))
        yield ngrams, source
        goes_on = np.flatnonzero(source != sources.take(runs.records.take(stops - 1)))
        ngrams, places, stops, source = (a.take(goes_on) for a in (ngrams, places, stops, source))
        places += 1
        # Where the same source comes again, pass over all its records.
        again = np.flatnonzero(sources.take(runs.records.take(places)) == source)
        lengths = stops.take(again) - places.take(again)
        rest = sources.take(runs.records.take(ranges(places.take(again), lengths)))
        same = run_sums(rest == np.repeat(source.take(again), lengths), starts_of(lengths))
        places[again] += same.astype(places.dtype)


def _is_held(runs: _Runs, sources: Ints, min_sources: int) -> NDArray[np.bool_]:
    frequent = np.flatnonzero(runs.count >= min_sources)
    [(ngrams, _)] = deque(_first_sources(runs, frequent, sources, min_sources), maxlen=1)
    held = np.zeros(len(runs.count), bool)
    held[ngrams] = True
    return held


def _holders(bigrams: _Runs, sources: Ints, most: int) -> Ints:
    every = np.arange(len(bigrams.count))
    # Shards of one context number a bigram by its word, so that they agree.
    numbers = bigrams.parent.astype(np.int64) if len(bigrams.context_starts) == 2 else every
    found = _first_sources(bigrams, every, sources, most)
    return np.concatenate([numbers.take(which) << _SOURCE_BITS | source for which, source in found])


def _bigrams(columns: Ints, word_bits: int) -> _Runs:
    keys, places = sort(columns[1].astype(np.int64) << word_bits | columns[0], 2 * word_bits)
    starts = run_starts(keys)
    keys = keys.take(starts[:-1])
    return _Runs(places, starts, run_starts(keys >> word_bits), keys & ((1 << word_bits) - 1))


def _extend(runs: _Runs, firsts: Ints, sizes: Ints, left: Ints, word_bits: int) -> _Runs:
    """The next order, from the contexts that have `sizes` n-grams from `firsts`."""
    ngrams = ranges(firsts, sizes)
    counts = runs.count.take(ngrams)
    # Which of those n-grams each record belongs to.
    members = np.repeat(np.arange(len(ngrams), dtype=np.int32), counts)
    shifts = runs.starts.take(ngrams) - starts_of(counts)[:-1]
    records = runs.records.take(shifts.take(members) + np.arange(len(members)))

    words, places = sort(left.take(records), word_bits)
    members = members.take(places)
    starts = run_starts(words, members)
    members = members.take(starts[:-1])
    context = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes).take(members)
    context_starts = run_starts(words.take(starts[:-1]), context)
    return _Runs(records.take(places), starts, context_starts, ngrams.take(members))


def _mean_weights(runs: _Runs, weights: Floats) -> Floats:
    means: Floats = run_sums(weights.take(runs.records), runs.starts) / runs.count
    return means


def _merge(shards: list[list[Counts]]) -> list[Counts]:
    """One word's shards share bigrams, whose counts add up. A longer n-gram is in only one."""
    by_order = list(zip(*shards, strict=True))
    joined = [
        Counts(*(None if c[0] is None else np.concatenate(c) for c in columns))  # type: ignore[arg-type]
        for columns in (zip(*(part.arrays() for part in parts), strict=True) for parts in by_order)
    ]
    for level, parts, below in zip(joined[1:], by_order[1:], by_order, strict=False):
        offsets = np.cumsum([0, *(len(part.parent) for part in below[:-1])], dtype=np.int32)
        level.parent += np.repeat(offsets, [len(part.parent) for part in parts])

    pieces = joined[0]
    words, merged = np.unique(pieces.parent, return_inverse=True)
    adjusted = np.bincount(merged, pieces.adjusted).astype(np.float32)
    weight = None
    if pieces.weight is not None:
        weight = np.bincount(merged, pieces.adjusted * pieces.weight).astype(np.float32) / adjusted
    count = np.bincount(merged, pieces.count).astype(np.float32)
    lengths = np.array([len(words)], np.int32)
    joined[0] = Counts(
        pieces.contexts[:1], lengths, pieces.singles[:1], words, count, adjusted, weight
    )
    if len(joined) > 1:
        joined[1].parent = merged.astype(np.int32).take(joined[1].parent)
    return joined
