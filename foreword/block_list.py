"""Which words are too offensive to suggest."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import batched, chain, product

import regex

from foreword.language import Language, get_language
from foreword.sorted_words import range_of
from foreword.text import HYPHEN
from foreword.threats import ANY_WORD, REACH

__all__ = ["ANY_WORD", "BlockList"]

_BETWEEN_WORDS = regex.compile(r"[^\p{L}\p{M}\p{Cf}']+")
_JOINT = re.compile("[-‐‑ ]+")
_DRAWN_OUT = re.compile(r"(.)\1\1+")
_UNMISTAKABLE = 5  # Without its accents, a shorter entry is too often another word.
_SCANNED_AT_ONCE = 5000  # A scan holds the GIL, and during a reload typists are waiting.


class _Entries:
    """Whole words, and patterns in which `*` at either end stands for any letters."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.words: set[str] = set()
        self.patterns: list[str] = []
        self.stems: list[str] = []
        for entry in dict.fromkeys(entries):
            self.stems.append(entry.strip("*"))
            if entry == self.stems[-1]:
                self.words.add(entry)
            elif stem := re.escape(self.stems[-1]):
                # The literal comes first and the anchor looks back, which lets `re` skip ahead.
                start = "" if entry[0] == "*" else f"(?<=^{stem})"
                self.patterns.append(stem + start + ("" if entry[-1] == "*" else "$"))
        self._search = re.compile("|".join(self.patterns) or "(?!)").search

    def __contains__(self, word: str) -> bool:
        return word in self.words or self._search(word) is not None


def _inflected(entries: Iterable[str], language: Language) -> Iterator[str]:
    beginnings, endings = ("", *language.beginnings), ("", *language.endings)
    for entry in entries:
        if entry == entry.strip("*"):
            yield from map("".join, product(beginnings, [entry], endings))
        else:
            yield entry


def _built_in(language: Language, allow_swearing: bool, allow_body_words: bool) -> Iterator[str]:
    """The entries of the tiers that apply, with their accents and without."""
    entries = [*language.slurs]
    if not allow_swearing:
        entries += language.swearing
        if not allow_body_words:
            entries += language.body_words
    bare = [language.unaccented(e) for e in entries if len(e.strip("*")) >= _UNMISTAKABLE]
    return _inflected([*entries, *bare], language)


def _phrases(language: Language) -> Iterator[tuple[list[str], Iterable[str]]]:
    """Each opening of an offensive phrase, and the words that would end it."""
    for openings, endings in language.phrases.items():
        for opening in product(*(place.split("|") for place in openings.split())):
            yield list(opening), endings.split()


def _last_parts(
    compounds: Iterable[list[str]], language: Language
) -> Iterator[tuple[list[str], Iterable[str]]]:
    """The same for entries such as "smith-jones", whose parts are typed as separate words."""
    for parts in compounds:
        *opening, last = (part.strip("*") for part in parts)
        if opening:
            endings = list(_inflected([last], language))
            yield opening, endings
            yield [token for part in opening for token in (part, HYPHEN)], endings


def _trigger(opening: list[str]) -> str:
    """A word of an opening that is seldom typed, as a short one would be."""
    return next((word for word in opening if len(word) > 3), opening[0])


class BlockList:
    """A language's lists under an operator's choices. It takes folded words."""

    def __init__(
        self,
        language: Language,
        *,
        allow_swearing: bool = False,
        allow_body_words: bool = False,
        block: Iterable[str] = (),
        allow: Iterable[str] = (),
    ) -> None:
        sources = [language, *map(get_language, language.borrows_from.split())]
        self._allowed = {language.case.fold(word) for word in allow}
        compounds = [_JOINT.split(language.case.fold(entry).strip("- ")) for entry in block]
        joined = (joint.join(parts) for parts in compounds for joint in ("", "-", " "))
        self._operators = _Entries(_inflected(joined, language))
        self._listed = _Entries(
            entry for each in sources for entry in _built_in(each, allow_swearing, allow_body_words)
        )
        self._harmless = _Entries(entry for each in sources for entry in each.harmless)
        self._threats = language.threats
        # By the last word before: all the words before, and those that may not follow.
        self._phrases: dict[str, list[tuple[list[str], set[str]]]] = {}
        for opening, endings in chain(*map(_phrases, sources), _last_parts(compounds, language)):
            barred = set(endings) - self._allowed
            self._phrases.setdefault(opening[-1], []).append((opening, barred))
        # `barred_after` finds nothing unless one of these is among the last `REACH` tokens.
        self.triggers = self._threats.cues | {
            _trigger(opening[-REACH:]) for each in self._phrases.values() for opening, _ in each
        }

    def blocks(self, word: str) -> bool:
        """Whether a word is blocked: drawn out, with a clitic or in a phrase as well."""
        if word in self._allowed:
            return False
        if word in self._operators:
            return True
        if word in self._harmless.words:
            return False
        if not word.isalpha() and (parts := _BETWEEN_WORDS.split(word))[1:]:
            return word in self._listed.words or any(map(self.blocks, parts))
        forms = {word, word.partition("'")[0]}
        if _DRAWN_OUT.search(word):
            doubled = _DRAWN_OUT.sub(r"\1\1", word)
            if doubled not in self._allowed and doubled not in self._harmless:
                forms |= {_DRAWN_OUT.sub(r"\1", word), doubled}
        return any(
            form in self._operators or (form in self._listed and form not in self._harmless)
            for form in forms - self._allowed
        )

    def begins(self, prefix: str) -> bool:
        """Whether some blocked word starts with this."""
        low, high = range_of(self._stems, prefix)
        return low < high

    @cached_property
    def _stems(self) -> list[str]:
        return sorted(filter(self.blocks, {*self._listed.stems, *self._operators.stems}))

    def barred_after(self, tokens: list[str]) -> Sequence[str]:
        """The words that would end an offensive phrase or a threat, which may be `ANY_WORD`."""
        barred: tuple[str, ...] = ()
        for opening, endings in self._phrases.get(tokens[-1], ()) if tokens else ():
            if tokens[-len(opening) :] == opening:
                barred += tuple(endings)
        if threatening := self._threats.barred_after(tokens):
            barred += tuple(threatening - self._allowed)
        return barred

    def blocked_among(self, words: list[str]) -> set[str]:
        """`blocks` for a whole vocabulary: a few scans pick the suspects, for a quick start."""
        patterns = (*self._listed.patterns, *self._operators.patterns, _DRAWN_OUT.pattern, "['.-]")
        scans = [re.compile(pattern, re.MULTILINE) for pattern in patterns]
        suspects: set[str] = set()
        for some in batched(words, _SCANNED_AT_ONCE, strict=False):
            text = "\n".join(some) + "\n"
            suspects |= self._listed.words.intersection(some)
            suspects |= self._operators.words.intersection(some)
            for scan in scans:
                for match in scan.finditer(text):
                    at = match.start()
                    suspects.add(text[text.rfind("\n", 0, at) + 1 : text.index("\n", at)])
        return set(filter(self.blocks, suspects))
