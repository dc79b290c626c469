"""What the engine answers. The proto describes the fields of the same names."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from foreword.keyboard import Key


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


@dataclass(slots=True)
class Reply:
    suggestions: list[Suggestion]
    corrections: list[Suggestion]
    expects: Expectation = Expectation.WORD
    phrase: Suggestion | None = None
    emoji: Sequence[Suggestion] = ()
    next_keys: Sequence[Key] = ()
    # Each after a key, or after a tap on the suggestion with that index.
    look_ahead: Sequence[tuple[str | int, Reply]] = ()
    degraded: bool = False
    neural: bool = False
