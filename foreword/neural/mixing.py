"""From the next token's probabilities to the next word's.

A word gets the probability of its first token, shared among the words with that first token in
proportion to their n-gram probabilities. So one pass serves a word: later letters only filter.
"""

from array import array
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foreword.language import get_language
from foreword.model.distribution import Distribution, Row
from foreword.model.header import Trait
from foreword.model.ngrams import NgramModel
from foreword.model.pages import MAX_ORDER

if TYPE_CHECKING:
    from foreword.neural.model import NeuralModel

_NEURAL_SHARE = 0.7
# Only so many of the commonest words are mixed: all of them would take as long as the pass itself.
_MIXED_WORDS = 40_000
_UNMIXED_SHARE = 0.5  # What the others keep of their n-gram probability.
_LEAST_CASE_SHARE = 0.02


class Mixed(NamedTuple):
    distribution: Distribution
    nbytes: int


class Mixer:
    def __init__(self, ngrams: NgramModel, neural: "NeuralModel") -> None:
        vocabulary = ngrams.vocabulary
        self._codec = ngrams.codec
        self._unigrams = ngrams.codec.decode(vocabulary.unigrams)[1].astype(np.float32)
        self._words = np.sort(np.argsort(-self._unigrams, kind="stable")[:_MIXED_WORDS])
        traits = np.frombuffer(vocabulary.traits, np.uint8).take(self._words)
        self._is_word = (traits & Trait.WORD).astype(np.float32)
        # Punctuation and placeholders keep their n-gram probability: it says when a number is due.
        self._ngram_share = 1 - _NEURAL_SHARE * self._is_word

        # A word may come with a capital or without, and each form has its own first token.
        capitalise = get_language(ngrams.description.language).capitalise
        own = [vocabulary.spelling(word) for word in self._words.tolist()]
        lower = [word.lower() if word[:1].isupper() else word for word in own]
        capital = [capitalise(word) if word.islower() else word for word in own]
        share = np.frombuffer(vocabulary.capitals, np.uint8).take(self._words) / np.float32(255)
        share = share.clip(_LEAST_CASE_SHARE, 1 - _LEAST_CASE_SHARE)
        self._form_shares = np.stack((1 - share, share)) * self._is_word
        self._first_tokens = {
            spaced: neural.first_tokens(lower + capital, after_space=spaced).astype(np.intp)
            for spaced in (False, True)
        }

    def mix(self, ngrams: Distribution, after_space: bool, tokens: NDArray[np.float32]) -> Mixed:
        own = ngrams.dense(self._unigrams).take(self._words)
        forms = (self._form_shares * own).ravel()
        first_tokens = self._first_tokens[after_space]
        lift = tokens / (np.bincount(first_tokens, forms, len(tokens)) + 1e-30).astype(np.float32)
        neural = (forms * lift.take(first_tokens)).reshape(2, -1).sum(axis=0)
        mixed = self._ngram_share * own + _NEURAL_SHARE * neural
        entries = array("I", self._codec.encode(self._words, mixed).tobytes())
        row = Row(entries, _UNMIXED_SHARE, MAX_ORDER + 1)
        row.ranked(0, len(entries), self._codec)  # Here, off the event loop.
        return Mixed(ngrams.overlaid(row), 3 * 4 * len(entries))
