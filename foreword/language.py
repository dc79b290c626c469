"""What differs between languages. It is all data, in `languages/CODE.toml`."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files

from foreword.errors import ForewordError
from foreword.letter_case import LetterCase
from foreword.threats import Threats

_OTHER_CODES = {"no": "nb", "tl": "fil"}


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

    @cached_property
    def case(self) -> LetterCase:
        return LetterCase(self.lower_case)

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
    def _to_plain(self) -> dict[int, str]:
        return {ord(letter): plain[0] for letter in self.letters if (plain := self.plain(letter))}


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
