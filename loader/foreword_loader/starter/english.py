"""The English starter: PocketSphinx's trigram model, brought up to date from the frequency list."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from foreword_loader.arrays import Floats
from foreword_loader.formats.ngrams import Ngrams, NgramTables
from foreword_loader.starter.capitals import (
    ALWAYS,
    MOSTLY,
    NEVER,
    SHORTEST_PART,
    SOMETIMES,
    UNSURE,
    Capitals,
    Written,
)
from foreword_loader.starter.lexicon import Lexicon

_TODAYS_SHARE = 0.7  # Of a word's probability with no context.
_IN_CONTEXT = 0.6  # The power to which the change in that applies after other words.
_ELSEWHERE = ("de", "es", "fr")
_NAME_ELSEWHERE = 0.2  # A name is at least this common in each of those, beside English.
_KNOWN_ELSEWHERE = 0.02  # And a misspelling is less.
_AFFIXED = re.compile(
    r"(?:un|re|pre|non|anti|over|under|mis|de|co|sub|super|micro|multi|cyber|post)?(.{3,}?)"
    r"(s|es|ed|ing|in|ers?|ly|y|ish|ness|able|less)?"
).fullmatch
_DRAWN_OUT = re.compile(r"(.)\1\1").search
_SAYABLE = re.compile("[aeiouyà-ü]").search
_SYLLABLE = re.compile("(?:[^aeiou]|[cstw]h)[aeiouy].?").fullmatch


def updated_trigrams(tables: NgramTables, frequencies: dict[str, float]) -> NgramTables:
    """Mixes the frequencies into the model, which adds the words that the model lacks."""
    unigrams, bigrams, *longer = tables.orders
    assert unigrams.backoff is not None
    words = list(dict.fromkeys([*tables.words, *frequencies]))
    old, backoff = np.zeros(len(words)), np.zeros(len(words))
    old[unigrams.ids[:, 0]] = 10.0 ** unigrams.value.astype(float)
    backoff[unigrams.ids[:, 0]] = unigrams.backoff
    today = np.array([frequencies.get(word, 0) for word in words])
    # Markers and words that the list lacks keep the share that they had.
    new = old + _TODAYS_SHARE * (today * old[today > 0].sum() / today.sum() - old * (today > 0))

    # A context's weight spreads what its bigrams leave over the other words, whose sum has moved.
    context, word = bigrams.ids.T
    before, after = (1 - np.bincount(context, p.take(word), len(words)) for p in (old, new))
    backoff += np.log10(before.clip(1e-6) / after.clip(1e-6))
    ids = np.arange(len(words), dtype=np.int32)[:, None]
    mixed = Ngrams(ids, np.log10(new).astype(np.float32), backoff.astype(np.float32))
    lift = np.divide(new, old, np.ones_like(old), where=old > 0).clip(0.1, 10) ** _IN_CONTEXT
    return NgramTables(words, [mixed, *(_lifted(ngrams, lift) for ngrams in (bigrams, *longer))])


def _lifted(ngrams: Ngrams, lift: Floats) -> Ngrams:
    """Shares out each context's probability again, with more for words that are now commoner."""
    keys = np.ravel_multi_index(
        tuple(ngrams.ids[:, :-1].T), [len(lift)] * (ngrams.ids.shape[1] - 1)
    )
    _, context = np.unique(keys, return_inverse=True)
    old = 10.0 ** ngrams.value.astype(float)
    new = old * lift.take(ngrams.ids[:, -1])
    new *= (np.bincount(context, old) / np.bincount(context, new)).take(context)
    return replace(ngrams, value=np.log10(new).astype(np.float32))


class EnglishCapitals(Capitals):
    """English has a full dictionary, so what it lacks is mostly a name."""

    def __init__(self, lexicon: Lexicon, vetted: Iterable[str]) -> None:
        """The `vetted` words are known to be spelt right."""
        super().__init__(lexicon)
        self._vetted = frozenset(vetted)

    def is_vetted(self, token: str) -> bool:
        return token in self._vetted or self._use_elsewhere(token) >= _KNOWN_ELSEWHERE

    def guess(self, token: str) -> Written:
        listed = self.english.get(token)
        if listed == token:
            return self._listed_word(token)
        if listed:
            return Written(listed, ALWAYS)
        common, proper = self.lexicon.readings(token)
        is_international = self._use_elsewhere(token) >= _NAME_ELSEWHERE
        if (common and not proper and not is_international) or self._is_casual(token):
            return Written(token, NEVER)
        if len(token) < SHORTEST_PART or not _SAYABLE(token):
            is_acronym = len(token) > 2 and not _SYLLABLE(token)
            return Written(token.upper(), MOSTLY) if is_acronym else Written(token, UNSURE)
        if token.endswith("s") and len(token) > SHORTEST_PART and token[:-1] in self.english:
            spelling, capital = self.written(token[:-1])
            return Written(spelling + "s", capital)
        if token.startswith(("mc", "o'")):
            return Written(token[:2].capitalize() + token[2:].capitalize(), ALWAYS)
        if proper or is_international:
            return Written(self.as_name(token).spelling, ALWAYS if proper else MOSTLY)
        if self._is_derived(token):
            return Written(token, SOMETIMES)
        return Written(self.as_name(token).spelling, MOSTLY if self.is_vetted(token) else UNSURE)

    def _listed_word(self, token: str) -> Written:
        if token not in self.may_be_names:
            return Written(token, NEVER)
        is_name = len(token) >= SHORTEST_PART and self._use_elsewhere(token) >= _NAME_ELSEWHERE
        if is_name and self.has_few_forms(token):
            return self.as_name(token)
        return Written(token, SOMETIMES)

    def _is_casual(self, token: str) -> bool:
        """Such as "goin", "sooo" and "plz"."""
        drops_g = token.endswith("in") and self._is_common_word(token + "g")
        return drops_g or token in self.language.shorthand or _DRAWN_OUT(token) is not None

    def _is_derived(self, token: str) -> bool:
        """Whether it is a common word with an affix, or two of them."""
        stem = match[1] if (match := _AFFIXED(token)) else token
        return any(map(self._is_common_word, (stem, stem + "e"))) or any(
            self._is_common_word(stem[:cut]) and self._is_common_word(stem[cut:])
            for cut in range(SHORTEST_PART, len(stem))
        )

    def _is_common_word(self, word: str) -> bool:
        return len(word) >= SHORTEST_PART and self.english.get(word) == word

    def _use_elsewhere(self, token: str) -> float:
        return min(self.lexicon.use_in(code, token) for code in _ELSEWHERE)
