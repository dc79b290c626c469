"""The probability of each word after one context, and the exact top k of any range of words."""

from array import array
from bisect import bisect_left
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foreword.model.pages import Packing

# A word's score, its number, and the order of the n-gram that gave it.
Scored = tuple[float, int, int]

_SHORT_SLICE = 16  # Sorting fewer entries than this again is cheaper than keeping them sorted.
_HEAD = 32  # A longer slice is seldom read past its likeliest few, so at first only they are kept.
_ENTRY = np.dtype(np.uint32)
_NONE_RANKED: dict[int, array[int]] = {}  # Shared by the rows that can have no long slice.


class _Head(array):  # type: ignore[type-arg]
    """Entries, likeliest first, of a slice that has more."""

    __slots__ = ()


class Codec(Packing):
    """Converts between entries and probabilities."""

    def __init__(self, vocabulary_size: int) -> None:
        super().__init__(vocabulary_size)
        self.table = np.exp(-self.cost_step * np.arange(self.cost_mask + 1))
        self.probabilities = array("d", self.table.tobytes())
        # NumPy takes longer to convert a plain int than to shift a short slice by it.
        self._shifts = np.array(self.cost_bits, _ENTRY), np.array(32 - self.cost_bits, _ENTRY)

    def encode(
        self, words: NDArray[np.integer], probabilities: NDArray[np.floating]
    ) -> NDArray[np.uint32]:
        costs = np.log(np.maximum(probabilities, 1e-30)) * (-1 / self.cost_step) + 0.5
        entries: NDArray[np.uint32] = np.clip(costs, 0, self.cost_mask).astype(np.uint32)
        entries |= words.astype(np.uint32) << np.uint32(self.cost_bits)
        return entries

    def decode(
        self, entries: array[int] | bytes
    ) -> tuple[NDArray[np.integer], NDArray[np.float64]]:
        packed = np.frombuffer(entries, np.uint32)
        return packed >> self.cost_bits, self.table[packed & self.cost_mask]

    def likeliest_first(
        self, entries: array[int], start: int, stop: int, whole: bool
    ) -> array[int]:
        """Turning the bits round puts the cost first, so that a plain sort does it."""
        low, high = self._shifts
        part = np.frombuffer(entries, _ENTRY, stop - start, 4 * start)
        turned = part << high | part >> low
        turned.sort()
        if whole or stop - start <= _HEAD:
            return array("I", (turned << low | turned >> high).tobytes())
        turned = turned[:_HEAD]
        return _Head("I", (turned << low | turned >> high).tobytes())


@cache
def get_codec(vocabulary_size: int) -> Codec:
    return Codec(vocabulary_size)


class Row:
    """The words seen after one context."""

    __slots__ = ("backoff", "entries", "order", "ranked", "slices_counted")

    def __init__(self, entries: array[int], backoff: float, order: int) -> None:
        self.entries = entries
        self.backoff = backoff
        self.order = order
        # The long slices that have been read, likeliest first, by their range of words.
        self.ranked: dict[int, array[int]] = {} if len(entries) > _SHORT_SLICE else _NONE_RANKED
        self.slices_counted = 0  # How many of those its cache has made room for.


class Distribution:
    """A word has the probability that the longest context gives it, times the back-offs above."""

    __slots__ = ("_codec", "_rows", "_sources", "ngrams", "notes")

    def __init__(self, rows: Sequence[Row], codec: Codec) -> None:
        """`rows` go from the longest context to the empty one, whose row has every word."""
        self._codec = codec
        self.notes: dict[object, Any] = {}  # For results that a caller will want again.
        self.ngrams: Distribution | None = None  # The one that `overlaid` made this from.
        self._sources = rows
        self._rows = []
        scale = 1.0
        for row in rows:
            self._rows.append((row.entries, scale, row.order, row.ranked))
            scale *= row.backoff

    def score(self, word: int) -> Scored:
        """A word's probability."""
        codec = self._codec
        least = word << codec.cost_bits
        for entries, scale, order, _ in self._rows:
            at = word if order == 1 else bisect_left(entries, least)
            if at < len(entries) and (cost := entries[at] - least) <= codec.cost_mask:
                return scale * codec.probabilities[cost], word, order
        raise IndexError(word)

    def top(
        self,
        low: int,
        high: int,
        count: int,
        weights: Sequence[float],
        floor: float = 0.0,
        without: Collection[int] = (),
    ) -> list[Scored]:
        """The words from `low` to `high` with the highest probability x weight above `floor`.

        No weight is above 1, so each row is read, likeliest first, only until its probabilities
        fall to the score that is in last place.
        """
        codec = self._codec
        bits, mask, probabilities = codec.cost_bits, codec.cost_mask, codec.probabilities
        least, beyond, span = low << bits, high << bits, low << 32 | high
        best: list[Scored] = []
        given_floor = floor
        read = set(without)
        unread: list[array[int]] = []
        ranked: Sequence[int]
        for entries, scale, order, held in self._rows:
            if span in held:
                ranked = held[span]
            else:
                if order == 1:
                    start, stop = low, high
                else:
                    start = bisect_left(entries, least)
                    if start == len(entries) or entries[start] >= beyond:
                        continue
                    stop = bisect_left(entries, beyond, start)
                if stop - start > _SHORT_SLICE:
                    ranked = held[span] = codec.likeliest_first(entries, start, stop, False)
                elif stop - start > 1:
                    ranked = sorted(entries[start:stop], key=mask.__and__)
                else:
                    ranked = entries[start:stop]
            for entry in ranked:
                probability = scale * probabilities[entry & mask]
                if probability <= floor:
                    unread.append(entries)
                    break
                word = entry >> bits
                if word in read:
                    continue
                read.add(word)
                score = probability * weights[word]
                if score <= floor:
                    continue
                # A longer context has the last word, even where backing off would give more.
                for longer in unread:
                    at = bisect_left(longer, word << bits)
                    if at < len(longer) and longer[at] >> bits == word:
                        break
                else:
                    best.append((score, word, order))
                    if len(best) >= count:
                        best.sort(reverse=True)
                        del best[count:]
                        floor = best[-1][0]
            else:
                if type(ranked) is _Head:
                    start, stop = bisect_left(entries, least), bisect_left(entries, beyond)
                    held[span] = codec.likeliest_first(entries, start, stop, True)
                    return self.top(low, high, count, weights, given_floor, without)
        if len(best) < count:
            best.sort(reverse=True)
        return best

    def dense(self, unigrams: NDArray[np.float32]) -> NDArray[np.float32]:
        """Every word's probability, given those of the empty context."""
        *longer, (_, scale, _, _) = self._rows
        dense = unigrams * np.float32(scale)
        for entries, scale, _, _ in reversed(longer):
            words, probabilities = self._codec.decode(entries)
            dense[words] = probabilities * scale
        return dense

    def overlaid(self, row: Row) -> Distribution:
        """With a row above the longest context's, as another model's opinion."""
        overlaid = Distribution([row, *self._sources], self._codec)
        overlaid.ngrams = self
        return overlaid
