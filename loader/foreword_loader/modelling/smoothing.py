"""From counts to probabilities: interpolated modified Kneser-Ney, or stupid backoff."""

from dataclasses import dataclass

import numpy as np

from foreword_loader.arrays import Floats, Ints, run_sums, starts_of
from foreword_loader.counting.corpus_counts import Unigrams
from foreword_loader.counting.counts import Counts, tally

STUPID_BACKOFF = 0.4
# For a corpus too small or too odd to estimate from; KenLM falls back to the same.
_FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)
# An n-gram seen k times will recur about k - 0.9 times in as much new text.
_WILL_NOT_RECUR = 0.9


@dataclass
class Level:
    """The n-grams of one order, laid out as `Counts` are."""

    # For each context:
    contexts: Ints
    lengths: Ints
    backoff: Floats
    # What all its n-grams have beyond what backing off gives them. None if not probabilities.
    surplus: Floats | None
    # For each n-gram:
    parent: Ints
    probability: Floats
    importance: Floats  # What dropping it would cost, in any one unit.


class KneserNey:
    """As in Chen and Goodman (1998), and as KenLM's lmplz computes it."""

    def __init__(self, unigrams: Unigrams, tallies: Ints, start: int) -> None:
        discounts, *self._discounts = map(_discounts, (tally(unigrams.adjusted), *tallies))
        mass, taken = _discounted(unigrams.adjusted, unigrams.weight, discounts)
        self.unigrams = (mass - taken + taken.sum() / (len(mass) - 1)) / mass.sum()
        self.unigrams[start] = 0

    def estimate(self, counts: list[Counts]) -> list[Level]:
        levels = []
        below: Floats = self.unigrams.astype(np.float32)
        for level, discounts in zip(counts, self._discounts, strict=True):
            starts = starts_of(level.lengths)
            mass, taken = _discounted(level.adjusted, level.weight, discounts)
            total = run_sums(mass, starts) + level.singles
            backoff = (run_sums(taken, starts) + level.singles * discounts[1]) / total
            backed_off = _spread(backoff, level.lengths) * below.take(level.parent)
            below = (mass - taken) / _spread(total, level.lengths) + backed_off
            levels.append(_level(level, below, backed_off, backoff, 1 - backoff))
        return levels


class StupidBackoff:
    """Brants and others (2007): relative frequencies, which do not sum to one."""

    def __init__(self, unigrams: Unigrams, tallies: Ints, start: int) -> None:
        # A listed word that the corpus lacks gets less than any that it has.
        count = np.maximum(_weighted(unigrams.count, unigrams.weight), 0.1)
        count[start] = 0
        self.unigrams = count / count.sum()

    def estimate(self, counts: list[Counts]) -> list[Level]:
        levels = []
        below: Floats = self.unigrams.astype(np.float32)
        for level in counts:
            count = _weighted(level.count, level.weight)
            total = run_sums(count, starts_of(level.lengths)) + level.singles
            backed_off = STUPID_BACKOFF * below.take(level.parent)
            below = count / _spread(total, level.lengths)
            backoff = np.full(len(total), STUPID_BACKOFF)
            levels.append(_level(level, below, backed_off, backoff, None))
        return levels


SMOOTHINGS: dict[str, type[KneserNey | StupidBackoff]] = {
    "kneser-ney": KneserNey,
    "stupid-backoff": StupidBackoff,
}


def _discounts(tallied: Ints) -> Floats:
    """What is taken from an n-gram with an adjusted count of 0, 1, 2, and 3 or more."""
    n = tallied.astype(float)
    if n[1:4].all():
        y = n[1] / (n[1] + 2 * n[2])
        found = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
        if all(0 < discount <= k for k, discount in enumerate(found, 1)):
            return np.array([0, *found], np.float32)
    return np.array(_FALLBACK_DISCOUNTS, np.float32)


def _discounted(
    adjusted: Floats, weight: Floats | None, discounts: Floats
) -> tuple[Floats, Floats]:
    """Each n-gram's mass and what is taken from it. A weight scales both."""
    taken = discounts.take(np.minimum(adjusted, 3).astype(np.intp))
    return _weighted(adjusted, weight), _weighted(taken, weight)


def _weighted(values: Floats, weight: Floats | None) -> Floats:
    return values if weight is None else values * weight


def _spread(for_contexts: Floats, lengths: Ints) -> Floats:
    return np.repeat(for_contexts.astype(np.float32), lengths)


def _level(
    counts: Counts, probability: Floats, backed_off: Floats, backoff: Floats, surplus: Floats | None
) -> Level:
    gain = np.abs(np.log(probability / backed_off))
    importance = _weighted(counts.count - _WILL_NOT_RECUR, counts.weight) * gain
    return Level(
        counts.contexts, counts.lengths, backoff, surplus, counts.parent, probability, importance
    )
