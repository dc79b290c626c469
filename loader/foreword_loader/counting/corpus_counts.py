"""The counts of a whole corpus, on disk, to be read a partition at a time."""

from dataclasses import dataclass

import numpy as np

from foreword.model.pages import MAX_ORDER
from foreword_loader.arrays import Floats, Ints
from foreword_loader.counting.counts import TALLIED, Counts, count_partition, only_held
from foreword_loader.counting.partitions import Records
from foreword_loader.workspace import Scratch, Stored, Workspace


@dataclass
class Unigrams:
    """For each word of the vocabulary. The fields are those of `Counts`."""

    count: Floats
    adjusted: Floats
    weight: Floats | None


@dataclass
class CorpusCounts:
    unigrams: Unigrams
    tallies: Ints  # A row for each order from 2.
    scratch: Scratch
    partitions: list[list[list[Stored | None]]]

    def partition(self, number: int, order: int = MAX_ORDER) -> list[Counts]:
        return [
            Counts(*(stored and self.scratch.get(stored) for stored in level))  # type: ignore[arg-type]
            for level in self.partitions[number][: order - 1]
        ]


def count_corpus(
    records: Records,
    *,
    start: int,
    size: int,
    list_singles: bool,
    workspace: Workspace,
    scratch: Scratch,
) -> CorpusCounts:
    def work(shards: range) -> tuple[list[list[Stored | None]], Counts, Ints]:
        levels, tallies = count_partition(records, shards, start, size.bit_length(), list_singles)
        stored = [
            [None if array is None else scratch.put(array) for array in level.arrays()]
            for level in only_held(levels)
        ]
        return stored, levels[0], tallies

    partitions = []
    count, adjusted, worth = np.zeros((3, size))
    total = np.zeros((records.order - 1, TALLIED + 1), np.int64)
    for stored, bigrams, tallies in workspace.step("Counting", work, records.partitions):
        partitions.append(stored)
        total += tallies
        count += np.bincount(bigrams.parent, bigrams.count, size)
        adjusted += np.bincount(bigrams.parent, minlength=size)
        if bigrams.weight is not None:
            worth += np.bincount(bigrams.parent, bigrams.weight, size)
    weight = None if records.weights is None else worth / np.maximum(adjusted, 1)
    return CorpusCounts(Unigrams(count, adjusted, weight), total, scratch, partitions)
