"""What the libraries know of a language's words: how common they are, and which are real."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice

import wordfreq
from simplemma.strategies.dictionaries import DefaultDictionaryFactory
from spellchecker import SpellChecker

from foreword.language import Language
from foreword.text import is_word
from foreword_loader.words.dictionary import read_dictionary

_BEYOND = 30_000  # Words read beyond those of the starter. They are known, and never suggested.
_SPOKEN_SHARE = 0.4  # Messages are more like subtitles than like most of wordfreq's sources.
_CHAT_LIFT = 5  # And they are far richer in chat words.
_NEW_WORD = 2e-6  # The least for a word of the language's file, which may be newer than the list.
_PARTS_OF_ADDRESSES = {"http", "https", "www"}
_LEMMA_CODES = {"fil": "tl"}


class Lexicon:
    def __init__(self, language: Language) -> None:
        self.language = language
        code = language.code
        # From each form, in the case in which it is written, to its lemma.
        self.lemmas: Mapping[str, str] = DefaultDictionaryFactory(0).get_dictionary(
            _LEMMA_CODES.get(code, code)
        )
        # Counts in film subtitles, of correctly spelt words only. Some languages have none.
        self.spoken: Mapping[str, int] = {}
        if code in SpellChecker.languages():
            self.spoken = SpellChecker(language=code).word_frequency.dictionary
        self.readings = cache(self._readings)
        self.informal = frozenset(language.informal)
        self.given = {language.case.fold(word): word for word in language.spellings}
        self.dictionary = frozenset(read_dictionary(language)["token"])
        self.frequencies = self._blend(dict(self._written()))  # Commonest first.

    def is_surely_right(self, token: str) -> bool:
        """Whether the language's file or its Hunspell dictionary has it."""
        return token in self.informal or token in self.given or token in self.dictionary

    def is_listed(self, token: str) -> bool:
        return self.is_surely_right(token) or token in self.spoken or any(self.readings(token))

    def _readings(self, token: str) -> tuple[str | None, str | None]:
        """Its lemma as a word in lower case, and as one with a capital."""
        forms = (token, self.language.case.capitalise(token))
        found = list(filter(None, map(self.lemmas.get, forms)))
        common = next((lemma for lemma in found if not lemma[0].isupper()), None)
        return common, next((lemma for lemma in found[::-1] if lemma[0].isupper()), None)

    def use_in(self, code: str, token: str) -> float:
        """How common a word is in another language, beside this one. A name is common in many."""
        there = wordfreq.get_frequency_dict(code)
        frequency = max(there.get(token, 0), there.get(self.language.unaccented(token), 0))
        return float(frequency / self.frequencies.get(token, 1))

    def _written(self) -> Iterator[tuple[str, float]]:
        """wordfreq's words as our text rules would find them, less those of other alphabets."""
        language = self.language
        is_native = re.compile(f"[{language.letters}'\u200c]+").fullmatch
        elided = re.compile(f"(?:{'|'.join(language.elisions) or '(?!)'})'").match
        sharp_s = _SharpS(self.spoken) if "ß" in language.letters else None
        listed = wordfreq.get_frequency_dict(language.code).items()
        for word, frequency in islice(listed, language.starter_words + _BEYOND):
            if not is_word(word) or elided(word) or not (is_native(word) or self.is_listed(word)):
                continue
            if word in _PARTS_OF_ADDRESSES:
                continue
            if word in language.elisions and (len(word) == 1 or word not in self.spoken):
                continue  # wordfreq cuts "l'eau" into "l" and "eau".
            if sharp_s and "ss" in word:
                yield from ((form, frequency * share) for form, share in sharp_s.forms(word))
            else:
                yield language.case.fold(word), frequency

    def _blend(self, written: dict[str, float]) -> dict[str, float]:
        shared = written.keys() & self.spoken.keys()
        scale = sum(map(written.__getitem__, shared)) / sum(map(self.spoken.__getitem__, shared), 1)
        for token in shared:
            written[token] += _SPOKEN_SHARE * (self.spoken[token] * scale - written[token])
        for token in self.informal & written.keys():
            written[token] *= _CHAT_LIFT
        for token in (*self.informal, *self.given):
            written[token] = max(written.get(token, 0), _NEW_WORD)
        return dict(sorted(written.items(), key=lambda item: -item[1]))


class _SharpS:
    """Puts back German's ß, which wordfreq counts as "ss"."""

    _SHORTEST_PART = 4

    def __init__(self, counts: Mapping[str, int]) -> None:
        self._counts = counts
        self._sharp = {word.casefold(): word for word in counts if "ß" in word}

    def forms(self, word: str) -> list[tuple[str, float]]:
        """Each right spelling and its share: "masse" stands for "maße" as well."""
        known = [form for form in (word, self._sharp.get(word, "")) if form in self._counts]
        if not known:
            return [(self._by_parts(word), 1.0)]
        total = sum(self._counts[form] for form in known)
        return [(form, self._counts[form] / total) for form in known]

    def _by_parts(self, word: str) -> str:
        """A compound that no dictionary has is spelt as its longest known start or end is."""
        for length in range(len(word) - 1, self._SHORTEST_PART - 1, -1):
            for part in (word[:length], word[-length:]):
                if "ss" in part and (part in self._counts or part in self._sharp):
                    return word if part in self._counts else word.replace(part, self._sharp[part])
        return word
