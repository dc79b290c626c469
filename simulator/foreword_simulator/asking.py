"""What a typist asks of a predictor. A service's replies and `Predictor`'s bars both fit."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol


class Suggestion(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def replaces(self) -> str: ...


class Reply(Protocol):
    @property
    def suggestions(self) -> Sequence[Suggestion]: ...


type Ask = Callable[[str, Sequence[str]], Awaitable[Reply]]
"""Gives the reply for the text before the cursor, without some words."""
