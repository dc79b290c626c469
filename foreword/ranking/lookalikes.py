"""The words of a list that are within two edits of another."""

from bisect import bisect_left

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

_MOST_OTHER_LETTERS = 3  # Four would take two wrong keys with nothing in common.


class Lookalikes:
    """Cheap tests on length and on which letters occur spare most words the edit distance."""

    def __init__(self, words: list[str]) -> None:
        lengths = np.fromiter(map(len, words), np.intp, len(words))
        points = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)
        letters = np.bitwise_or.reduceat(1 << (points & 31), np.cumsum(lengths) - lengths)
        self._places = np.argsort(lengths, kind="stable")
        self._lengths = lengths[self._places].astype(np.uint8).tobytes()
        self._letters = letters[self._places]
        self._words = np.array(words, object)[self._places]

    def within_two_edits(self, word: str) -> list[int]:
        """Their places in the list."""
        start = bisect_left(self._lengths, len(word) - 2)
        stop = bisect_left(self._lengths, len(word) + 3)
        own = np.uint32(sum({1 << (ord(letter) & 31) for letter in word}))
        differing = self._letters[start:stop] ^ own
        close = np.flatnonzero(np.bitwise_count(differing) <= _MOST_OTHER_LETTERS)
        # Two edits add at most two letters and lose at most two, and fewer as the lengths differ.
        differing, close = differing.take(close), close + start
        longer = np.frombuffer(self._lengths, np.int8).take(close) - len(word)
        added = np.bitwise_count(differing & ~own) - np.minimum(longer, 0)
        lost = np.bitwise_count(differing & own) + np.maximum(longer, 0)
        close = close[np.maximum(added, lost) <= 2]
        words = self._words.take(close).tolist()
        found = process.extract(word, words, scorer=OSA.distance, score_cutoff=2, limit=None)
        places: list[int] = self._places.take(close.take([at for _, _, at in found])).tolist()
        return places
