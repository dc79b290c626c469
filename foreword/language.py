"""What differs between languages. It is all data, in `languages/CODE.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files

from foreword.errors import ForewordError
from foreword.threats import Threats

APOSTROPHES = "'’‘ʼ´"
_OTHER_CODES = {"no": "nb", "tl": "fil"}
# The soft hyphen, joiners and marks of direction, which may stand unseen inside a word.
INVISIBLE = "\u00ad\u200c\u200d\u200e\u200f\u2060\ufeff"
# In Persian and the scripts of India, which lie in this range, two of them are part of a spelling.
_needless = re.compile(f"(?!(?<=[\u0600-\u0dff])[\u200c\u200d])[{INVISIBLE}]")


def without_invisible(word: str) -> str:
    return word if word.isascii() else _needless.sub("", word)


@dataclass(frozen=True, eq=False)
class Language:
    """The fields are those of the data file; `docs/languages.md` describes each."""

    code: str
    # Keys and letters
    layout: Sequence[str] = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
    long_press: str = ""
    vowels: str = "aeiou"
    own_letters: str = ""
    spelled_out: Mapping[str, str] = field(default_factory=dict)
    lower_case: Mapping[str, str] = field(default_factory=dict)
    # Text
    always_capital: Sequence[str] = ()
    abbreviations: Sequence[str] = ()
    ordinal_dot: bool = False
    sentence_ends: str = ""
    elisions: Sequence[str] = ()
    compounds: bool = False
    months: Sequence[str] = ()
    numbers: Sequence[str] = ()
    secret_cues: Sequence[str] = ()
    shorthand: Mapping[str, str] = field(default_factory=dict)
    # Spelling
    dictionary: str = ""
    informal: Sequence[str] = ()
    variants: Mapping[str, str] = field(default_factory=dict)
    # The starter
    starter_words: int = 70_000
    spellings: Sequence[str] = ()
    misspellings: Sequence[str] = ()
    sound_alike: Sequence[str] = ()
    cased_phrases: Mapping[str, str] = field(default_factory=dict)
    nouns_have_capitals: bool = False
    before_nouns: Sequence[str] = ()
    before_verbal_nouns: Sequence[str] = ()
    before_verbs: Sequence[str] = ()
    names_take_apostrophes: bool = False
    # The block list
    swearing: Sequence[str] = ()
    body_words: Sequence[str] = ()
    slurs: Sequence[str] = ()
    beginnings: Sequence[str] = ()
    endings: Sequence[str] = ()
    harmless: Sequence[str] = ()
    phrases: Mapping[str, str] = field(default_factory=dict)
    threats: Threats = field(default_factory=Threats)
    borrows_from: str = ""

    def fold(self, word: str) -> str:
        """The form under which a word is counted and matched."""
        if word.isascii() and not self.lower_case:
            return word.lower()
        composed = unicodedata.normalize("NFC", without_invisible(word)).translate(self._to_lower)
        # A prefix in capitals cannot tell which sigma it ends in, so there is only one.
        return unicodedata.normalize("NFC", composed.lower()).replace("ς", "σ")

    def upper(self, word: str) -> str:
        return word.translate(self._to_upper).upper()

    def capitalise(self, word: str) -> str:
        return word[:1].translate(self._to_upper).title() + word[1:]

    def plain(self, letter: str) -> tuple[str, ...]:
        """What people type for a letter when they leave its accent off."""
        base = unicodedata.normalize("NFD", letter)[0]
        bare = (base,) if base != letter and letter not in self.own_letters else ()
        return (*bare, self.spelled_out[letter]) if letter in self.spelled_out else bare

    def unaccented(self, word: str) -> str:
        """A folded word as it is typed with no accents."""
        return word if word.isascii() else word.translate(self._to_plain)

    @property
    def letters(self) -> str:
        """Every letter of the language, in lower case."""
        return "".join(self.layout) + self.long_press

    @property
    def library_code(self) -> str:
        """The code under which lists of stop words, among others, know it."""
        return next((other for other, own in _OTHER_CODES.items() if own == self.code), self.code)

    @property
    def has_block_list(self) -> bool:
        return bool(self.swearing or self.slurs)

    @cached_property
    def neighbours(self) -> dict[str, str]:
        """For each letter, those whose keys touch it on a phone, where rows are centred."""
        places = {
            letter: (row, column - len(keys) / 2)
            for row, keys in enumerate(self.layout)
            for column, letter in enumerate(keys)
        }
        return {
            letter: "".join(
                other
                for other, (other_row, other_x) in places.items()
                if other != letter and abs(other_row - row) <= 1 and abs(other_x - x) <= 1
            )
            for letter, (row, x) in places.items()
        }

    @cached_property
    def _to_lower(self) -> dict[int, str]:
        letters = {"İ": "i", **self.lower_case, **dict.fromkeys(APOSTROPHES, "'")}
        return {ord(letter): folded for letter, folded in letters.items()}

    @cached_property
    def _to_plain(self) -> dict[int, str]:
        return {ord(letter): plain[0] for letter in self.letters if (plain := self.plain(letter))}

    @cached_property
    def _to_upper(self) -> dict[int, str]:
        return {ord(lower): upper for upper, lower in self.lower_case.items()}


@cache
def language_codes() -> list[str]:
    """Those that have a file."""
    names = (file.name for file in (files("foreword") / "languages").iterdir())
    return sorted(name.removesuffix(".toml") for name in names)


@cache
def get_language(code: str) -> Language:
    """The rules for a code such as `de` or `en_US`. A language with no file gets plain ones."""
    match = re.fullmatch(r"([a-zA-Z]{2,3})(?:[-_][a-zA-Z0-9]{2,8})*", code)
    if not match:
        raise ForewordError(f"{code!r} is not a language code; use one such as en, de or fi.")
    code = _OTHER_CODES.get(match[1].lower(), match[1].lower())
    file = files("foreword") / "languages" / f"{code}.toml"
    data = tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}
    for name, value in data.items():
        if isinstance(value, str) and isinstance(getattr(Language, name), tuple):
            data[name] = tuple(value.split())
    threats = {name: frozenset(words.split()) for name, words in data.pop("threats", {}).items()}
    return Language(code, threats=Threats(**threats), **data)
