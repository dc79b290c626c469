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
_FREQUENT = 1e-4  # Smoothing makes rarer words look topical in any corpus.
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
    "one token",
    "capitals",
)
_words = regex.compile(r"[\p{L}\p{M}']+").findall


class Prompt(NamedTuple):
    text: str
    before: str  # The part that is the message itself.

    @classmethod
    def of(cls, before: str, replying_to: str = "") -> Prompt:
        """It stays the same through a word, however the request's window moves."""
        before, asked = before[MAX_WORD_LENGTH - TEXT_WINDOW :], replying_to[-TEXT_WINDOW:].strip()
        return cls(f"\nA: {asked}\nB: {before}" if asked else before, before)

    def traits(self) -> list[float]:
        words = len(self.before.split())
        is_reply, is_casual = self.text != self.before, self.before[:1].islower()
        follows_mark = bool(words) and not self.before.rstrip()[-1].isalpha()
        return [not words, 1 / (1 + words), is_reply, is_casual, follows_mark]


class Evidence(NamedTuple):
    """What the mixture is made from. Each model's probabilities sum to one over the mixed words."""

    ngrams: Floats
    neural: Floats
    by_word: Floats  # A row for each exponent.
    by_context: list[float]  # An exponent is a weighted sum of these.
    listed: Floats  # The n-grams' probabilities of the mixed words and the marks.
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
        # The share of such words: a fiftieth for general text, and a third for a support team's.
        is_topical = (self._topic > 1) & (self._unigrams > np.log(_FREQUENT))
        self._specialised = float(np.exp(self._unigrams[is_topical]).sum())

        # A word may come with a capital or without, and each form has its own first token.
        own = [vocabulary.spelling(word) for word in self.words.tolist()]
        lower = [word.lower() if word[:1].isupper() else word for word in own]
        capital = [language.case.capitalise(word) if word.islower() else word for word in own]
        share = np.frombuffer(vocabulary.capitals, np.uint8).take(self.words) / np.float32(255)
        share = share.clip(_LEAST_CASE_SHARE, 1 - _LEAST_CASE_SHARE)
        self._form_shares = np.stack((1 - share, share))
        self._one_token = neural.is_one_token(own).astype(np.float32)
        self._first_tokens = {
            spaced: neural.first_tokens(lower + capital, after_space=spaced).astype(np.intp)
            for spaced in (False, True)
        }

    def evidence(self, words: Distribution, prompt: Prompt, tokens: Floats) -> Evidence:
        """`words` are by the n-grams, and `tokens` are the next token's probabilities."""
        listed = words.dense(0, self._size).take(self._listed)
        ngrams = listed.take(self._places) + _TINY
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
        by_word = [np.log(ngrams), np.log(neural), self._unigrams, self._topic, used, rarity]
        by_word += [self._one_token, self._form_shares[1]]

        # The chance that two draws give one word says how sure a model is, or how far they agree.
        pairs = (ngrams, ngrams), (neural, neural), (ngrams, neural)
        sureness = [float(np.log(np.einsum("i,i", *pair) + _TINY)) / _SCALE for pair in pairs]
        on_topic = float(np.einsum("i,i", ngrams, self._topic)) / 2
        of_ngrams = words.backoff_cost / _SCALE, words.row.order / _SCALE, on_topic
        by_context = [1, *prompt.traits(), *of_ngrams, 2 * self._specialised, covered, *sureness]
        return Evidence(ngrams, neural, np.stack(by_word), by_context, listed, mass)

    def mix(self, ngrams: Distribution, prompt: Prompt, tokens: Floats) -> Mixed:
        found, fitted = self.evidence(ngrams, prompt, tokens), FITTED["neural"]
        exponents = np.array([fitted[name] for name in EXPONENTS]) @ found.by_context
        scores = np.einsum("i,ij", exponents.astype(np.float32), found.by_word)
        product = np.exp(scores - scores.max())
        # A share of each model as it is keeps a word that only one of them expects.
        of_ngrams, of_neural = fitted["shares"]
        mixed = product * ((1 - of_ngrams - of_neural) / product.sum())
        mixed += of_ngrams * found.ngrams + of_neural * found.neural
        found.listed[self._places] = mixed * found.mass
        # The words that are not mixed gain or lose as the rarest mixed ones typically do.
        lift = np.log(mixed.take(self._rarest) / found.ngrams.take(self._rarest)).mean()
        entries = self._codec.encode(self._listed, found.listed).tobytes()
        row = Row(entries, self._layout, min(1.0, float(np.exp(lift))), MAX_ORDER + 1)
        return Mixed(Distribution(row, ngrams), row.nbytes)
