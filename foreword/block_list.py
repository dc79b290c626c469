"""Which words are too offensive to suggest."""

import re
from collections.abc import Iterable, Sequence
from itertools import product

import regex

from foreword.language import Language, get_language

ANY_WORD = "*"

_BETWEEN_WORDS = regex.compile(r"[^\p{L}\p{M}']+")
_DRAWN_OUT = re.compile(r"(.)\1\1+")
_SCANNED_AT_ONCE = 5000  # A scan holds the GIL, and during a reload typists are waiting.


class BlockList:
    """Whole words with their inflections. In an entry, `*` at either end stands for any letters."""

    def __init__(
        self,
        language: Language,
        *,
        allow_swearing: bool = False,
        allow_body_words: bool = False,
        block: Iterable[str] = (),
        allow: Iterable[str] = (),
    ) -> None:
        self._words: set[str] = set()
        self._patterns: list[str] = []
        self._allowed = {language.fold(word) for word in allow}
        lenders = [get_language(language.borrows_from)] if language.borrows_from else []
        harmless = {word for source in (language, *lenders) for word in source.harmless}
        for source in (language, *lenders):
            self._add(source.slurs, source)
            if not allow_swearing:
                self._add(source.swearing, source)
            if not (allow_swearing or allow_body_words):
                self._add(source.body_words, source)
        block = [language.fold(word) for word in block]
        self._add(block, language)
        self._allowed |= harmless.difference(block)
        self._search = re.compile("|".join(self._patterns) or "(?!)", re.MULTILINE)
        # By the last word before: all the words before, and those that may not follow.
        self._phrases: dict[str, list[tuple[list[str], set[str]]]] = {}
        for source in (language, *lenders):
            for openings, endings in source.phrases.items():
                barred = set(endings.split()) - self._allowed
                for opening in product(*(place.split("|") for place in openings.split())):
                    self._phrases.setdefault(opening[-1], []).append((list(opening), barred))

    def _add(self, entries: Iterable[str], language: Language) -> None:
        for entry in entries:
            stem = entry.strip("*")
            if stem == entry:
                self._words.update(stem + ending for ending in ("", *language.endings))
            elif stem:
                # The literal comes first and the anchor looks back, which lets `re` skip ahead.
                start = "" if entry[0] == "*" else f"(?<=^{re.escape(stem)})"
                self._patterns.append(re.escape(stem) + start + ("" if entry[-1] == "*" else "$"))

    def blocks(self, word: str) -> bool:
        """Whether a folded word is blocked: drawn out, with a clitic or in a phrase as well."""
        if word in self._allowed:
            return False
        if not word.isalpha() and (parts := _BETWEEN_WORDS.split(word))[1:]:
            return word in self._words or any(map(self.blocks, parts))
        forms = {word, word.partition("'")[0]}
        if _DRAWN_OUT.search(word):
            doubled = _DRAWN_OUT.sub(r"\1\1", word)
            if doubled not in self._allowed:
                forms |= {_DRAWN_OUT.sub(r"\1", word), doubled}
        forms -= self._allowed
        return any(form in self._words or self._search.search(form) for form in forms)

    def barred_after(self, tokens: list[str]) -> Sequence[str]:
        """The words that would end an offensive phrase here, which may be `ANY_WORD`."""
        barred: tuple[str, ...] = ()
        for opening, endings in self._phrases.get(tokens[-1], ()) if tokens else ():
            if tokens[-len(opening) :] == opening:
                barred += tuple(endings)
        return barred

    def blocked_among(self, words: list[str]) -> set[str]:
        """The same for a whole vocabulary: a few scans pick the suspects, for a quick start."""
        suspects: set[str] = set()
        for start in range(0, len(words), _SCANNED_AT_ONCE):
            some = words[start : start + _SCANNED_AT_ONCE]
            text = "\n".join(some) + "\n"
            suspects |= self._words.intersection(some)
            for pattern in (*self._patterns, _DRAWN_OUT.pattern, "'"):
                for match in re.finditer(pattern, text, re.MULTILINE):
                    at = match.start()
                    suspects.add(text[text.rfind("\n", 0, at) + 1 : text.index("\n", at)])
        return set(filter(self.blocks, suspects))
