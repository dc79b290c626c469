# cython: boundscheck=False, wraparound=False, cdivision=True
"""Look-ups in a long, sorted array of 64-bit numbers. Compiled; see the .pxd file."""

from collections.abc import Buffer, Sequence
from typing import Any

import numpy as np

_RANGE_BITS = 16


class SortedNumbers:
    """A directory by the leading bits leaves a bisection only a few lines of memory to read."""

    def __init__(self, numbers: Buffer) -> None:
        unsigned = np.frombuffer(numbers, np.uint64)
        self._numbers = unsigned
        self._last = int(unsigned.max(initial=0))
        self._shift = max(0, int(unsigned.max(initial=0)).bit_length() - _RANGE_BITS)
        ranges = np.arange((self._last >> self._shift) + 2, dtype=np.uint64)
        places: Any = (unsigned >> self._shift).searchsorted(ranges).astype(np.intc)
        self._directory: Sequence[int] = places

    def find(self, number: int) -> int:
        """Its place, or -1."""
        if number > self._last:
            return -1
        low = self._directory[number >> self._shift]
        high = self._directory[(number >> self._shift) + 1]
        while low < high:
            middle = (low + high) >> 1
            if self._numbers[middle] < number:
                low = middle + 1
            else:
                high = middle
        return low if low < len(self._numbers) and self._numbers[low] == number else -1
