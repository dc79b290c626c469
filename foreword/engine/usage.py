"""Whether people write a word that a model lacks: how often they do, and how it is spelt."""

import gzip
from array import array
from collections.abc import Iterator, Sequence
from functools import cache

import msgpack
import numpy as np
import wordfreq
from numpy.typing import NDArray

from foreword.sorted_numbers import SortedNumbers

_BOUNDARY = " "
_MOST_LETTERS = 47
_SMOOTHING = 20  # The evidence at which a longer context counts as much as a shorter one.


class Frequencies:
    """wordfreq's list for a language, held as hashes in a tenth of the memory of its strings."""

    def __init__(self, path: str | None) -> None:
        bands = list(_hashed_bands(path)) if path else []
        hashes = np.concatenate([np.zeros(0, np.int64), *bands]).view(np.uint64)
        order = hashes.argsort()
        centibels = np.repeat(np.arange(len(bands), dtype=np.uint16), list(map(len, bands)))
        self._hashes = SortedNumbers(hashes[order])
        self._centibels = centibels[order]
        self.least = 10 ** (-len(bands) / 100) if bands else 0.0  # The list has no rarer word.

    def of(self, token: str) -> float:
        wanted = hash(token.casefold())
        at = self._hashes.find(wanted)
        return 10.0 ** (self._centibels[at] / -100.0) if at >= 0 else 0.0


def _hashed_bands(path: str) -> Iterator[NDArray[np.int64]]:
    """Reads a band at a time: all the strings at once would leave 40 MB that is not given back."""
    with gzip.open(path) as file:
        unpacker = msgpack.Unpacker(file)
        bands = unpacker.read_array_header() - 1
        unpacker.skip()  # The format's header.
        for _ in range(bands):
            yield np.fromiter(map(hash, unpacker.unpack()), np.int64)


@cache
def get_frequencies(language: str) -> Frequencies:
    return Frequencies(wordfreq.available_languages().get(language))


class Spelling:
    """Trigrams of letters, counted over a list of words."""

    def __init__(self, words: Sequence[str]) -> None:
        text = _BOUNDARY * 2 + (_BOUNDARY * 2).join(words) + _BOUNDARY
        points = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        uses = np.bincount(points)
        letters = np.argsort(-uses, kind="stable")[:_MOST_LETTERS]
        self._rows = {chr(letter): row for row, letter in enumerate(letters, 1) if uses[letter]}
        rows = np.zeros(len(uses), np.int32)
        rows[letters] = np.arange(1, len(letters) + 1)
        self._size = size = _MOST_LETTERS + 1
        stream = rows[points]
        trigrams = (stream[:-2] * size + stream[1:-1]) * size + stream[2:]
        # The second boundary between two words is only there as context.
        trigrams = trigrams[(points[1:-1] != ord(_BOUNDARY)) | (points[2:] != ord(_BOUNDARY))]
        counts = np.bincount(trigrams, minlength=size**3).reshape(size, size, size)
        chances = np.full(size, 1 / size)
        for level in (counts.sum(axis=(0, 1)), counts.sum(axis=0), counts):
            total = level.sum(axis=-1, keepdims=True)
            chances = (level + _SMOOTHING * chances) / (total + _SMOOTHING)
        self._costs = array("f", (-np.log(chances)).astype(np.float32).tobytes())

    def cost(self, letters: str) -> float:
        """-ln of the chance that a new word begins so. A space ends it."""
        rows, size, costs = self._rows, self._size, self._costs
        total, older = 0.0, rows[_BOUNDARY]
        newer = older
        for letter in letters:
            row = rows.get(letter, 0)
            total += costs[(older * size + newer) * size + row]
            older, newer = newer, row
        return total
