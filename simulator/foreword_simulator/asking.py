"""What a typist asks of a predictor. A service's replies and `Predictor`'s both fit."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from foreword.keyboard import Tap


class Suggestion(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def replaces(self) -> str: ...
    @property
    def apply_on_space(self) -> bool: ...


class Reply(Protocol):
    @property
    def suggestions(self) -> Sequence[Suggestion]: ...
    @property
    def corrections(self) -> Sequence[Suggestion]: ...
    @property
    def phrase(self) -> Suggestion | None: ...


type Ask = Callable[[str, Sequence[str], Sequence[Tap]], Awaitable[Reply]]
"""Gives the reply for the text before the cursor, the words to exclude, and the last taps."""
