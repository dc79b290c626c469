"""What ranking is asked, and what it answers. The proto describes the fields of the same names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, Protocol

from foreword.errors import InvalidRequestError, require_list
from foreword.text import MAX_WORD_LENGTH

MAX_SUGGESTIONS = 50
MAX_LISTED_WORDS = 1000


class Kind(IntEnum):
    PREDICTION = 1
    COMPLETION = 2
    CORRECTION = 3


class Expectation(IntEnum):
    WORD = 0
    NUMBER = 1
    DATE = 2


class Suggestion(NamedTuple):
    text: str
    probability: float
    replaces: str
    apply_on_space: bool
    kind: Kind
    order: int
    replaces_after: str


# What differs among a bar's suggestions: text, probability, kind and order.
Word = tuple[str, float, Kind, int]


class Bar(NamedTuple):
    words: list[Word]
    replaces: str = ""
    apply_on_space: bool = False  # Of the first word.
    replaces_after: str = ""
    expects: Expectation = Expectation.WORD

    @property
    def suggestions(self) -> list[Suggestion]:
        words, replaces, sure, after, _ = self
        return [
            Suggestion(text, probability, replaces, sure and not place, kind, order, after)
            for place, (text, probability, kind, order) in enumerate(words)
        ]


@dataclass(frozen=True)
class Options:
    """What one request asks for beside its text."""

    max_suggestions: int = 3
    text_after: str = ""
    exclude: Sequence[str] = ()
    extra_words: Sequence[str] = ()
    no_sentence_capitals: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.max_suggestions <= MAX_SUGGESTIONS:
            raise InvalidRequestError(f"max_suggestions must be from 1 to {MAX_SUGGESTIONS}.")
        for name, words in (("exclude", self.exclude), ("extra_words", self.extra_words)):
            require_list(name, words)
            if len(words) > MAX_LISTED_WORDS:
                raise InvalidRequestError(f"{name} takes at most {MAX_LISTED_WORDS:,} words.")
            if words and max(map(len, words)) > MAX_WORD_LENGTH:
                raise InvalidRequestError(
                    f"A word in {name} has at most {MAX_WORD_LENGTH} code points."
                )


@dataclass(frozen=True)
class Policy:
    """What an operator decides for every request."""

    allow_swearing: bool = False
    block: Sequence[str] = ()
    allow: Sequence[str] = ()
    shorthand: Mapping[str, str] = field(default_factory=dict)
    correct_typos: bool = True


class Hint(NamedTuple):
    """A reason, from outside the model, to expect a word."""

    token: str
    spelling: str  # Empty to take the model's.
    probability: float  # Added to the model's.


class Source(Protocol):
    """Words from outside the model, such as a profile's, in one context."""

    @property
    def mass(self) -> float:
        """The most that its hints add up to."""
        ...

    def hints(self, prefix: str, count: int) -> Iterable[Hint]:
        """Its best words with this folded prefix: `count` of them or more, if it has them."""
        ...

    def knows(self, token: str) -> bool:
        """Whether the typist means this word, so that it is not to be corrected."""
        ...
