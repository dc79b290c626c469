"""Where a phone's keys are, and which of them a touch may have been meant for."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from foreword.errors import InvalidRequestError

MAX_TAPS = 64  # In one request.
MAX_KEYS = 12  # In one tap.
DIGITS = "1234567890"
_LEAST_SHARE = 1e-4


class Key(NamedTuple):
    text: str
    probability: float


class Tap(NamedTuple):
    keys: Sequence[Key]


class Keyboard:
    """Rows of square keys, each row centred under the widest. Lengths are in keys.

    The top left corner is (0, 0), so the centre of a QWERTY keyboard's "q" is (0.5, 0.5).
    `spread` is the standard deviation of a touch around the centre of the key that was meant.
    """

    def __init__(
        self, layout: Sequence[str] = ("qwertyuiop", "asdfghjkl", "zxcvbnm"), spread: float = 0.29
    ) -> None:
        rows = layout.split() if isinstance(layout, str) else layout
        if not any(rows) or not spread > 0:
            raise InvalidRequestError("A keyboard needs some keys, and a spread above zero.")
        self.width = max(map(len, rows))
        self.spread = spread
        self.centres = {
            key: ((self.width - len(keys)) / 2 + column + 0.5, row + 0.5)
            for row, keys in enumerate(rows)
            for column, key in enumerate(keys)
        }

    def centre(self, key: str) -> tuple[float, float]:
        return self.centres[key]

    def tap(self, x: float, y: float) -> Tap:
        """The keys that explain a touch, nearest first, with probabilities that sum to one."""
        if not math.isfinite(x * x + y * y):
            raise InvalidRequestError("A touch needs finite coordinates.")
        squares = sorted((math.dist((x, y), at) ** 2, key) for key, at in self.centres.items())
        shares = {
            key: math.exp((squares[0][0] - square) / (2 * self.spread**2))
            for square, key in squares[:MAX_KEYS]
        }
        kept = {key: share for key, share in shares.items() if share >= _LEAST_SHARE}
        total = sum(kept.values())
        return Tap([Key(key, share / total) for key, share in kept.items()])
