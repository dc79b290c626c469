"""A corpus's model and a base, in one numbering, a range of contexts at a time."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from foreword.text import UNKNOWN
from foreword_loader.arrays import Floats, Ints, starts_of
from foreword_loader.base.mixing import Part, mix
from foreword_loader.base.model import Base
from foreword_loader.base.vocabulary import merge_vocabularies
from foreword_loader.base.weight import best_weight, ngrams_of, probabilities, weight_to_use
from foreword_loader.counting.ngrams import CountedText
from foreword_loader.modelling.fitting import Estimates
from foreword_loader.modelling.pruning import Rows, prune
from foreword_loader.modelling.smoothing import Level
from foreword_loader.settings import Settings
from foreword_loader.workspace import Workspace

_RANGES_TO_FIT = 100  # A large corpus has hundreds, and a part of them gives the same weight.


class Overlay:
    def __init__(self, text: CountedText, base: Base, settings: Settings) -> None:
        self._base, self._settings = base, settings
        self._own = own = text.estimates(settings.smoothing)
        self._merged = merged = merge_vocabularies(text.words, base, settings)
        self.vocabulary = merged.vocabulary
        self._size = len(merged.vocabulary.tokens)
        self._own_unigrams = self._renumbered(own.unigrams, merged.from_own)
        self._base_unigrams = self._renumbered(base.unigrams, merged.from_base)
        # Both vocabularies are in the merged one's order, so a range of words is one in each.
        self._own_cuts = np.append(0, merged.from_own.take(text.first_words[1:]))
        self._base_places = np.maximum.accumulate(merged.from_base)
        cuts = np.union1d(self._own_cuts, self._base_places.take(base.cuts()).clip(0))
        self._ranges = [range(*pair) for pair in pairwise([*cuts.tolist(), self._size])]

    def fit_weight(self, lines: Sequence[str], workspace: Workspace) -> float:
        """The base's weight, by what best predicts some lines; 0 if it is negligible."""
        ngrams = ngrams_of(lines, self.vocabulary, self._settings)

        def work(words: range) -> Floats:
            chosen = ngrams[(words.start <= ngrams[:, -2]) & (ngrams[:, -2] < words.stop)]
            if not len(chosen):
                return np.zeros((2, 0))
            own = probabilities(chosen, self._own_unigrams, self._own_rows(words)[0])
            base = probabilities(chosen, self._base_unigrams, self._base_rows(words))
            return np.stack((own, base))

        ranges = self._ranges[:: 1 + len(self._ranges) // _RANGES_TO_FIT]
        fitted = best_weight(*np.hstack(list(workspace.step("Fitting", work, ranges))))
        coverage = float(self._base_unigrams.take(self._merged.from_own).sum())
        return weight_to_use(fitted, coverage)

    def estimates(self, weight: float) -> Estimates:
        """The mixture in which the base has this weight."""

        def partition(number: int) -> list[Level]:
            rows, importance = self._own_rows(self._ranges[number])
            own = Part(1 - weight, self._own_unigrams, rows)
            base = Part(weight, self._base_unigrams, self._base_rows(self._ranges[number]))
            return mix(own, base, importance)

        unigrams = (1 - weight) * self._own_unigrams + weight * self._base_unigrams
        return Estimates(unigrams, len(self._ranges), partition)

    def _own_rows(self, words: range) -> tuple[list[Rows], list[Floats]]:
        levels = self._own.partition(int(self._own_cuts.searchsorted(words.start, "right")) - 1)
        found, importance = [], []
        for level, rows in zip(levels, prune(levels, self._own.unigrams, 0), strict=True):
            within, kept = _within(rows, self._merged.from_own, words)
            found.append(within)
            importance.append(level.importance[kept])
        return found, importance

    def _base_rows(self, words: range) -> list[Rows]:
        own_words = range(*self._base_places.searchsorted([words.start, words.stop]).tolist())
        return [
            _within(self._base.rows(own_words, length), self._merged.from_base, words)[0]
            for length in range(1, self._settings.order)
        ]

    def _renumbered(self, unigrams: Floats, numbers: Ints) -> Floats:
        unknown = self.vocabulary.find(UNKNOWN)
        return np.bincount(np.where(numbers < 0, unknown, numbers), unigrams, self._size)


def _within(rows: Rows, numbers: Ints, words: range) -> tuple[Rows, NDArray[np.bool_]]:
    """Renumbered, the n-grams whose words all have a number and whose context ends in a range."""
    contexts, predicted = numbers.take(rows.contexts), numbers.take(rows.words)
    last = contexts[:, -1]
    is_wanted = (words.start <= last) & (last < words.stop) & (contexts.min(axis=1) >= 0)
    kept = np.repeat(is_wanted, rows.lengths) & (predicted >= 0)
    lengths = np.diff(starts_of(kept).take(starts_of(rows.lengths)))
    alive = lengths > 0
    of_contexts = contexts[alive], lengths[alive], rows.backoff[alive]
    return Rows(*of_contexts, predicted[kept], rows.probability[kept]), kept
