"""Dropping the least important n-grams, and giving their probability to the back-off."""

from dataclasses import dataclass

import numpy as np

from foreword_loader.arrays import Floats, Ints, run_sums, starts_of
from foreword_loader.modelling.footprint import ENTRY_BYTES, row_bytes
from foreword_loader.modelling.smoothing import Level

# A rank is the top bits of an importance as a float: about 0.3% from one to the next.
_RANK_SHIFT = 15
_TIE_SPREAD = 16
RANKS = (1 << 31 - _RANK_SHIFT) + _TIE_SPREAD


@dataclass
class Rows:
    """What is kept of one order, laid out as `Level` is."""

    contexts: Ints
    lengths: Ints
    backoff: Floats
    words: Ints
    probability: Floats


def ranks(levels: list[Level]) -> list[Ints]:
    """Each n-gram's rank. None outranks its parent, so what is kept always has its suffix."""
    found: list[Ints] = []
    for level in levels:
        rank = np.abs(level.importance, dtype=np.float32).view(np.int32) >> _RANK_SHIFT
        # Spreading ties over a few ranks lets a threshold fall between them.
        rank += np.arange(len(rank), dtype=np.int32) & _TIE_SPREAD - 1
        found.append(rank)
    for above in range(len(levels) - 1, 0, -1):
        np.maximum.at(found[above - 1], levels[above].parent, found[above])
    return found


def sizes_by_rank(levels: list[Level], word_bits: int) -> Floats:
    """About how many bytes of pages the n-grams of each rank add."""
    sizes = np.zeros(RANKS)
    for context_length, (level, rank) in enumerate(zip(levels, ranks(levels), strict=True), 1):
        if len(rank):
            best = np.maximum.reduceat(rank, starts_of(level.lengths)[:-1])
            sizes += ENTRY_BYTES * np.bincount(rank, minlength=RANKS)
            sizes += row_bytes(context_length, word_bits) * np.bincount(best, minlength=RANKS)
    return sizes


def prune(levels: list[Level], unigrams: Floats, least_rank: int) -> list[Rows]:
    pruned = []
    words: Ints = np.arange(len(unigrams), dtype=np.int32)
    below = unigrams
    for level, rank in zip(levels, ranks(levels), strict=True):
        keeps = rank >= least_rank
        kept = np.flatnonzero(keeps)
        lengths = np.diff(starts_of(keeps).take(starts_of(level.lengths)))
        alive = np.flatnonzero(lengths)
        lengths = lengths.take(alive)
        probability = level.probability.take(kept)
        backoff = level.backoff.take(alive)
        if level.surplus is not None:
            starts = starts_of(lengths)
            covered = run_sums(below.take(level.parent.take(kept)), starts)
            freed = level.surplus.take(alive) - (run_sums(probability, starts) - backoff * covered)
            freed[np.abs(freed) < 1e-6] = 0  # Rounding, in a row that lost nothing.
            backoff = backoff + freed / np.maximum(1 - covered, 1e-6)
        words, below = words.take(level.parent), level.probability
        contexts = level.contexts.take(alive, axis=0)
        pruned.append(Rows(contexts, lengths, backoff, words.take(kept), probability))
    return pruned
