"""From the next token's probabilities to the next word's.

By the neural model alone, a word has the probability of its first token, shared among the words
with that token in proportion to their n-gram probabilities. So one pass serves a word: later
letters only filter. The mixture is a product of powers: of the two models' probabilities, and of
some traits of the word. The exponents depend on how sure each model is, and on what it has read.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from foreword.engine.context import TEXT_WINDOW
from foreword.engine.fitted import FITTED
from foreword.engine.usage import get_frequencies
from foreword.language import get_language
from foreword.model.distribution import Distribution, Row
from foreword.model.header import Trait
from foreword.model.ngrams import NgramModel
from foreword.model.pages import MAX_ORDER
from foreword.sorted_words import place_of
from foreword.text import MAX_WORD_LENGTH

if TYPE_CHECKING:
    from foreword.neural.model import NeuralModel

type Floats = NDArray[np.float32]

# Only so many of the commonest words are mixed: all of them would take as long as the pass itself.
_MIXED_WORDS = 40_000
_LEAST_CASE_SHARE = 0.02
_TINY = 1e-20
_SCALE = 5  # Brings logarithms near the size of the other features.
# The rows of `Evidence.by_word`.
EXPONENTS = (
    "ngrams",
    "neural",
    "unigrams",
    "topic",  # How much commoner the word is in the corpus than in the language at large.
    "used",  # The prompt has it.
    "used, unigrams",
)
_words = regex.compile(r"[\p{L}\p{M}']+").findall


class Prompt(NamedTuple):
    text: str
    words: int  # Those of the message itself.
    is_reply: bool

    @classmethod
    def of(cls, before: str, replying_to: str = "") -> Prompt:
        """It stays the same through a word, however the request's window moves."""
        before, asked = before[MAX_WORD_LENGTH - TEXT_WINDOW :], replying_to[-TEXT_WINDOW:].strip()
        text = f"\nA: {asked}\nB: {before}" if asked else before
        return cls(text, len(before.split()), bool(asked))


class Evidence(NamedTuple):
    """What the mixture is made from. Each model's probabilities sum to one over the mixed words."""

    ngrams: Floats
    neural: Floats
    by_word: Floats  # A row for each exponent.
    by_context: list[float]  # An exponent is a weighted sum of these.
    mass: float  # The n-grams' probability that one of the mixed words comes next.


class Mixed(NamedTuple):
    distribution: Distribution
    nbytes: int


class Mixer:
    def __init__(self, ngrams: NgramModel, neural: NeuralModel) -> None:
        vocabulary, language = ngrams.vocabulary, get_language(ngrams.description.language)
        self._codec, self._layout, self._case = ngrams.codec, ngrams.layout, language.case
        self._size = len(vocabulary.tokens)
        unigrams = ngrams.unigrams.dense(0, self._size)
        is_word = np.frombuffer(vocabulary.traits, np.uint8) & Trait.WORD > 0
        commonest = np.argsort(-unigrams, kind="stable")
        self.words = np.sort(commonest[is_word[commonest]][:_MIXED_WORDS])
        self._tokens = [vocabulary.tokens[word] for word in self.words.tolist()]
        # Punctuation and placeholders keep their n-gram probability: it says when a number is due.
        self._listed = np.union1d(self.words, np.flatnonzero(~is_word))
        self._places = self._listed.searchsorted(self.words)

        self._unigrams = np.log(unigrams.take(self.words))
        self._rarest = np.argsort(self._unigrams)[: len(self.words) // 8 + 1]
        frequencies = get_frequencies(language.code)
        at_large = np.array(list(map(frequencies.of, self._tokens)), np.float32) + frequencies.least
        self._topic = (self._unigrams - np.log(at_large + _TINY)) * bool(frequencies.least)

        # A word may come with a capital or without, and each form has its own first token.
        own = [vocabulary.spelling(word) for word in self.words.tolist()]
        lower = [word.lower() if word[:1].isupper() else word for word in own]
        capital = [language.case.capitalise(word) if word.islower() else word for word in own]
        share = np.frombuffer(vocabulary.capitals, np.uint8).take(self.words) / np.float32(255)
        share = share.clip(_LEAST_CASE_SHARE, 1 - _LEAST_CASE_SHARE)
        self._form_shares = np.stack((1 - share, share))
        self._first_tokens = {
            spaced: neural.first_tokens(lower + capital, after_space=spaced).astype(np.intp)
            for spaced in (False, True)
        }

    def evidence(self, dense: Floats, backoff: float, prompt: Prompt, tokens: Floats) -> Evidence:
        """`dense` has the n-grams' probabilities, and `tokens` the next token's."""
        ngrams = dense.take(self.words) + _TINY
        mass = float(ngrams.sum())
        ngrams /= mass
        forms = (self._form_shares * ngrams).ravel()
        first_tokens = self._first_tokens[prompt.text.endswith(" ")]
        lift = tokens / (np.bincount(first_tokens, forms, len(tokens)) + _TINY).astype(np.float32)
        neural = (forms * lift.take(first_tokens)).reshape(2, -1).sum(axis=0) + _TINY
        covered = float(neural.sum())
        neural /= covered

        used = np.zeros_like(ngrams)
        places = (place_of(self._tokens, word) for word in _words(self._case.fold(prompt.text)))
        used[[at for at in places if at >= 0]] = 1
        rarity = used * self._unigrams / _SCALE
        by_word = np.log(ngrams), np.log(neural), self._unigrams, self._topic, used, rarity

        # The chance that two draws give one word says how sure a model is, or how far they agree.
        pairs = (ngrams, ngrams), (neural, neural), (ngrams, neural)
        sureness = [float(np.log(np.einsum("i,i", *pair) + _TINY)) / _SCALE for pair in pairs]
        read = [not prompt.words, 1 / (1 + prompt.words), prompt.is_reply]
        by_context = [1, *read, backoff / _SCALE, covered, *sureness]
        return Evidence(ngrams, neural, np.stack(by_word), by_context, mass)

    def mix(self, ngrams: Distribution, prompt: Prompt, tokens: Floats) -> Mixed:
        dense, fitted = ngrams.dense(0, self._size), FITTED["neural"]
        found = self.evidence(dense, ngrams.backoff_cost, prompt, tokens)
        exponents = np.array([fitted[name] for name in EXPONENTS]) @ found.by_context
        scores = np.einsum("i,ij", exponents.astype(np.float32), found.by_word)
        product = np.exp(scores - scores.max())
        # A share of each model as it is keeps a word that only one of them expects.
        of_ngrams, of_neural = fitted["shares"]
        mixed = product * ((1 - of_ngrams - of_neural) / product.sum())
        mixed += of_ngrams * found.ngrams + of_neural * found.neural
        listed = dense.take(self._listed)
        listed[self._places] = mixed * found.mass
        # The words that are not mixed gain or lose as the rarest mixed ones typically do.
        lift = np.log(mixed.take(self._rarest) / found.ngrams.take(self._rarest)).mean()
        entries = self._codec.encode(self._listed, listed).tobytes()
        row = Row(entries, self._layout, min(1.0, float(np.exp(lift))), MAX_ORDER + 1)
        return Mixed(Distribution(row, ngrams), row.nbytes)
