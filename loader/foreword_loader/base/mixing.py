"""The linear mixture of two back-off models, as one back-off model.

Every n-gram that either model lists gets the mixture's exact probability. Other words back off,
with the weight that makes each context sum to what the mixture does.
"""

from dataclasses import dataclass

import numpy as np

from foreword.model.pages import MAX_WORD_BITS
from foreword_loader.arrays import Floats, Ints, run_starts, run_sums, sort
from foreword_loader.modelling.pruning import Rows
from foreword_loader.modelling.smoothing import Level

_WORD = (1 << MAX_WORD_BITS) - 1
_LEAST = 1e-14
# Scaled by this, an n-gram that only the base has matters less than any of the corpus's.
_BASE_GOES_FIRST = 1e-14


@dataclass
class Part:
    """One model's share of the mixture, for some range of contexts."""

    weight: float
    unigrams: Floats
    rows: list[Rows]  # For each order from 2.


def mix(own: Part, base: Part, importance: list[Floats]) -> list[Level]:
    """`importance` is that of the corpus's n-grams."""
    levels = []
    parts = own, base
    below = [part.unigrams * part.weight for part in parts]
    keys_below: Ints = np.arange(len(own.unigrams))
    context_keys: list[Ints] = []
    for *both, own_importance in zip(own.rows, base.rows, importance, strict=True):
        contexts = np.concatenate([rows.contexts for rows in both])
        keys, context, firsts = _distinct(_context_keys(contexts, context_keys))
        context_keys.append(keys)
        shorter = keys & ~_WORD  # The shorter context's number, where an n-gram's key has it.
        ngram_keys = np.repeat(context, np.concatenate([rows.lengths for rows in both]))
        ngram_keys = ngram_keys << MAX_WORD_BITS | np.concatenate([rows.words for rows in both])
        keys, ngram, _ = _distinct(ngram_keys)
        starts = run_starts(keys >> MAX_WORD_BITS)
        lengths = np.diff(starts)
        parent = keys_below.searchsorted(np.repeat(shorter, lengths) | keys & _WORD)

        own_ngrams, _ = ngrams = np.split(ngram, [len(both[0].words)])
        row_numbers = np.split(context, [len(both[0].lengths)])
        lower = [probability.take(parent) for probability in below]
        left, left_below = np.zeros((2, len(lengths)))
        for side, (part, rows) in enumerate(zip(parts, both, strict=True)):
            backoff = np.ones(len(lengths))
            backoff[row_numbers[side]] = rows.backoff
            below[side] = np.repeat(backoff, lengths) * lower[side]
            below[side][ngrams[side]] = rows.probability * part.weight
            unlisted = np.maximum(part.weight - run_sums(lower[side], starts), _LEAST)
            left += backoff * unlisted
            left_below += unlisted

        backoff = left / left_below
        probability = np.maximum(below[0] + below[1], _LEAST)
        backed_off = np.repeat(backoff, lengths) * np.maximum(lower[0] + lower[1], _LEAST)
        # The length of a row stands in for how common its context is.
        worth = np.repeat(lengths, lengths) * probability * np.abs(np.log(probability / backed_off))
        worth *= _BASE_GOES_FIRST
        worth[own_ngrams] += own_importance
        surplus = run_sums(probability - backed_off, starts)
        contexts = contexts.take(firsts, axis=0)
        levels.append(Level(contexts, lengths, backoff, surplus, parent, probability, worth))
        keys_below = keys
    return levels


def _context_keys(contexts: Ints, shorter_keys: list[Ints]) -> Ints:
    """A context's key is its oldest word, below the number of the context that the rest make."""
    keys: Ints = contexts[:, -1].astype(np.int64)
    for known, older in zip(shorter_keys, contexts.T[-2::-1], strict=False):
        keys = known.searchsorted(keys) << MAX_WORD_BITS | older
    return keys


def _distinct(keys: Ints) -> tuple[Ints, Ints, Ints]:
    """The distinct keys in order, each key's number among them, and a place where each occurs."""
    ordered, origins = sort(keys, int(keys.max(initial=0)).bit_length())
    starts = run_starts(ordered)
    numbers = np.empty(len(keys), np.int64)
    numbers[origins] = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    return ordered.take(starts[:-1]).astype(np.int64), numbers, origins.take(starts[:-1])
