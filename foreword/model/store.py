"""Where a model's pages come from: the model file itself, or Redis."""

from collections.abc import Awaitable, Sequence
from typing import Protocol


class Store(Protocol):
    """One immutable version of a model."""

    @property
    def version(self) -> str: ...

    @property
    def header(self) -> bytes: ...

    def fetch(self, keys: Sequence[bytes]) -> Awaitable[list[bytes]]:
        """For each key, the last page whose bound is at or below it, or b"" if there is none.

        Raises `UnavailableError` when it cannot tell.
        """
        ...
