"""From the next token's probabilities to the next word's.

A word gets the probability of its first token, shared among the words with that first token in
proportion to their n-gram probabilities. So one pass serves a word: later letters only filter.
"""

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

# N-grams know better how a message begins, so the neural share grows with each word read.
_SHARE_FOR_EACH_WORD = 0.13
_MOST_SHARE = 0.75
# Only so many of the commonest words are mixed: all of them would take as long as the pass itself.
_MIXED_WORDS = 40_000
_UNMIXED_LIFT = 1 / 3  # For the others, the neural probability is taken as this times the n-grams'.
_LEAST_CASE_SHARE = 0.02


class Mixed(NamedTuple):
    distribution: Distribution
    nbytes: int


class Mixer:
    def __init__(self, ngrams: NgramModel, neural: NeuralModel) -> None:
        vocabulary = ngrams.vocabulary
        self._codec, self._layout = ngrams.codec, ngrams.layout
        self._size = len(vocabulary.tokens)
        unigrams = ngrams.unigrams.dense(0, self._size)
        self._words = np.sort(np.argsort(-unigrams, kind="stable")[:_MIXED_WORDS])
        traits = np.frombuffer(vocabulary.traits, np.uint8).take(self._words)
        self._is_word = (traits & Trait.WORD).astype(np.float32)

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

    def mix(self, ngrams: Distribution, prompt: str, tokens: NDArray[np.float32]) -> Mixed:
        """`tokens` are the probabilities of the token after `prompt`."""
        share = min(_MOST_SHARE, _SHARE_FOR_EACH_WORD * len(prompt.split()))
        own = ngrams.dense(0, self._size).take(self._words)
        forms = (self._form_shares * own).ravel()
        first_tokens = self._first_tokens[prompt.endswith(" ")]
        lift = tokens / (np.bincount(first_tokens, forms, len(tokens)) + 1e-30).astype(np.float32)
        neural = (forms * lift.take(first_tokens)).reshape(2, -1).sum(axis=0)
        # Punctuation and placeholders keep their n-gram probability: it says when a number is due.
        mixed = (1 - share * self._is_word) * own + share * neural
        entries = self._codec.encode(self._words, mixed).tobytes()
        row = Row(entries, self._layout, 1 - share + share * _UNMIXED_LIFT, MAX_ORDER + 1)
        return Mixed(Distribution(row, ngrams), row.nbytes)
