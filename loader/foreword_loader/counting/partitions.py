"""Sorting a corpus's n-grams into parts that fit in the CPU's cache.

A *record* is the window of tokens that ends at one position. A *partition* holds the records whose
last context word is in one range. All that Kneser-Ney needs to know of an n-gram is then in one
place: the others with its context, those that extend it to the left, and the one it backs off to.
A very common word has a partition to itself, cut into *shards* by the word before it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from foreword_loader.arrays import Floats, Ints, sort
from foreword_loader.counting.tokens import Block, TokenisedCorpus
from foreword_loader.workspace import Scratch, Stored, Workspace

# It does not follow the memory limit, so that neither does the model.
SHARD_RECORDS = 300_000
_CACHE_ROWS = 32_768  # So few that a record's later tokens are still in cache from its first.


class Shard(NamedTuple):
    records: Ints  # A row for each, which starts with its tokens, oldest first.
    weights: Floats | None
    sources: Ints | None  # In order.


@dataclass
class Records:
    order: int
    partitions: list[range]  # The shards of each.
    first_words: Ints  # Where the range of each partition begins.
    scratch: Scratch
    blocks: Sequence[tuple[Stored, Ints]]  # A block's records, and where each shard's begin.
    weights: Floats | None  # Of each block, unless all are equal.
    min_sources: int  # Above 1, a stored record ends with its source.

    def shard(self, shard: int) -> Shard:
        lengths = [int(cuts[shard + 1] - cuts[shard]) for _, cuts in self.blocks]
        width = self.order + (self.min_sources > 1)
        records = np.empty((sum(lengths), width), np.int32)
        at = 0
        for (stored, cuts), length in zip(self.blocks, lengths, strict=True):
            offset = stored.offset + int(cuts[shard]) * 4 * width
            self.scratch.read_into(records[at : at + length], offset)
            at += length
        weights = None if self.weights is None else np.repeat(self.weights, lengths)
        if self.min_sources == 1:
            return Shard(records, weights, None)
        if (np.diff(records[:, -1]) < 0).any():
            by_source = sort(records[:, -1], 31)[1]
            records = records.take(by_source, axis=0)
            weights = None if weights is None else weights.take(by_source)
        return Shard(records, weights, records[:, -1].copy())


def partition_records(
    corpus: TokenisedCorpus,
    numbers: Ints,
    *,
    start: int,
    end: int,
    size: int,
    order: int,
    workspace: Workspace,
    scratch: Scratch,
    sources: Ints | None = None,
    min_sources: int = 1,
) -> Records:
    """`numbers` gives each piece its place in a vocabulary of `size`, with `start` and `end`.

    `sources` has one for each line, and is needed if `min_sources` is above 1.
    """
    counts = np.bincount(numbers, corpus.pieces["count"].to_numpy(), size).astype(np.int64)
    partitions, first_words, first_shard, shards = _plan(counts)
    total = partitions[-1].stop

    def shard_block(block: Block) -> tuple[Stored, Ints]:
        tokens = np.concatenate((np.full(order, start, np.int32), corpus.stream(block, numbers)))
        is_start = tokens == start
        repeated = np.zeros(len(tokens), bool)  # No sentence is empty.
        repeated[order:] = is_start[order:] & is_start[order - 1 : -1]
        tokens = tokens[~repeated]
        context, before = tokens[order - 1 : -1], tokens[order - 2 : -2]
        shard: Ints = _scrambled(before) * shards.take(context) >> 16
        shard += first_shard.take(context)
        shard, positions = sort(shard, total.bit_length())
        positions = positions.astype(np.intp)
        columns = [tokens[column + 1 :] for column in range(order)]
        if sources is not None and min_sources > 1:
            of_token = np.repeat(sources[block.lines], np.diff(block.line_starts))
            columns.append(of_token[~repeated[order:]])
        records = np.empty((len(positions), len(columns)), np.int32)
        for at in range(0, len(positions), _CACHE_ROWS):
            rows = slice(at, at + _CACHE_ROWS)
            for place, column in enumerate(columns):
                records[rows, place] = column.take(positions[rows])
        predicted = records[:, order - 1]
        predicted[predicted == start] = end
        return scratch.put(records), np.searchsorted(shard, np.arange(total + 1, dtype=shard.dtype))

    blocks = list(workspace.step("Sorting", shard_block, corpus.blocks))
    weights = _relative_weights(corpus.blocks)
    return Records(order, partitions, first_words, scratch, blocks, weights, min_sources)


def _plan(counts: Ints) -> tuple[list[range], Ints, Ints, Ints]:
    """The partitions and their first words, and each word's first shard and how many it has."""
    shards = np.maximum(1, -(-counts // SHARD_RECORDS))
    alone = shards > 1
    filled = np.cumsum(np.where(alone, 0, counts)) // SHARD_RECORDS
    opens = np.ones(len(counts), bool)
    opens[1:] = alone[1:] | alone[:-1] | (filled[1:] != filled[:-1])
    stops = np.cumsum(shards * opens)
    first_shard = stops - shards
    partitions = list(map(range, first_shard[opens].tolist(), stops[opens].tolist(), strict=True))
    return (
        partitions,
        np.flatnonzero(opens),
        first_shard.astype(np.uint32),
        shards.astype(np.uint32),
    )


def _scrambled(words: Ints) -> Ints:
    """16 evenly spread bits for each word."""
    return words.view(np.uint32) * np.uint32(2_654_435_761) >> 16


def _relative_weights(blocks: Sequence[Block]) -> Floats | None:
    """Scaled so that the bulk of the text has weight 1, where a count means what it says."""
    weights = np.array([block.weight for block in blocks], np.float32)
    distinct, which = np.unique(weights, return_inverse=True)
    if len(distinct) == 1:
        return None
    bulk = np.bincount(which, [block.stream.shape[0] for block in blocks]).argmax()
    relative: Floats = weights / distinct[bulk]
    return relative
