# cython: boundscheck=False, wraparound=False, cdivision=True
"""The cost (-ln p) of each word after one context. Compiled, with the types in the .pxd file."""

import cython
import numpy as np
from cython.cimports.libc.math import exp, log
from numpy.typing import NDArray

from foreword.errors import DamagedModelError
from foreword.model.pages import Packing

_UNSET = b"\xff\xff\0\0"
_NEVER = 1e9


def longer_head(head: int, letter: int) -> int:
    """A *head* is five bits of each of a word's first three letters, after a 1. 0 ends a word."""
    return head if head >> 15 else head << 5 | letter & 31


class Layout:
    """What the rows over one list of tokens share: how entries are packed, and each word's head."""

    def __init__(self, tokens: list[str]) -> None:
        packing = Packing(len(tokens))
        self.size, self.bits, self.step = len(tokens), packing.cost_bits, packing.cost_step
        self._memory = bytearray(2 * len(tokens))
        self.heads = cython.cast(cython.p_ushort, cython.cast(cython.p_char, self._memory))
        self._fill(tokens)

    def _fill(self, tokens: list[str]) -> None:
        for word in range(self.size):
            token, head = tokens[word], 1
            for at in range(min(3, len(token))):
                head = longer_head(head, ord(token[at]))
            self.heads[word] = longer_head(head, 0)


class Row:
    """The entries of one context. After them, `data` has four tables.

    Two have the least cost in each run of 32 and of 1,024 entries, and let a scan skip most of a
    long row. One has it by a hash of the head, and shows at a glance that a prefix has no likely
    word. The directory has where each range of words starts, which shortens a bisection.
    """

    def __init__(self, entries: bytes, layout: Layout, backoff: float, order: int) -> None:
        self.size = len(entries) // 4
        self.order = order
        self.backoff_cost: float = -log(backoff)
        self._allocate(entries, layout)
        self._index(layout)

    def _allocate(self, entries: bytes, layout: Layout) -> None:
        order = self.order
        self.bits = layout.bits
        self.step: float = layout.step
        self.mask = (1 << self.bits) - 1
        self._buckets = 1 if order == 1 else min(4096, 32 + self.size)
        self._shift = 0  # A range of the directory has some eight entries.
        while layout.size >> self._shift > (0 if order == 1 else self.size >> 3):
            self._shift += 1
        self._coarse = self.size + (self.size >> 5) + 1
        self._by_head = self._coarse + (self.size >> 10) + 1
        self._directory = self._by_head + self._buckets
        tables = self._directory + (layout.size >> self._shift) + 2 - self.size
        self._memory = bytearray(entries + _UNSET * tables)
        self.data: list[int] = cython.cast(cython.p_uint, cython.cast(cython.p_char, self._memory))

    def _index(self, layout: Layout) -> None:
        previous, filled, least = -1, 0, self.mask
        for at in range(self.size):
            word, cost = self.word(at), self.data[at] & self.mask
            # The search does not check its indexes, and relies on this.
            if not previous < word < layout.size:
                raise DamagedModelError("A page of the model is damaged; load it again.")
            if at and layout.heads[word] != layout.heads[previous]:
                self._lower_heads(layout.heads[previous], least)
                least = self.mask
            previous, least = word, min(least, cost)
            self._lower(self.size + (at >> 5), cost)
            while filled <= word >> self._shift:
                self.data[self._directory + filled] = at
                filled += 1
        if self.size:
            self._lower_heads(layout.heads[previous], least)
        for run in range((self.size >> 5) + 1):
            self._lower(self._coarse + (run >> 5), self.data[self.size + run])
        for at in range(filled, (layout.size >> self._shift) + 2):
            self.data[self._directory + at] = self.size

    @property
    def nbytes(self) -> int:
        return len(self._memory)

    def decode(self, low: int, high: int) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
        """Its words within a range, and their costs."""
        entries = np.frombuffer(self._memory, np.uint32)[self.place(low) : self.place(high)]
        costs = (entries & self.mask).astype(np.float32)
        costs *= self.step
        return entries >> self.bits, costs

    def word(self, at: int) -> int:
        return self.data[at] >> self.bits

    def cost(self, at: int) -> float:
        return (self.data[at] & self.mask) * self.step

    def least(self, head: int) -> float:
        """No word with this head costs less. Every word has the head 1."""
        return self.data[self._bucket(head)] * self.step

    def place(self, word: int) -> int:
        """Where a word is, or would be. The row of the empty context has every word."""
        if self.order == 1:
            return word
        low = self.data[self._directory + (word >> self._shift)]
        size = self.data[self._directory + (word >> self._shift) + 1] - low
        while size:
            half = size >> 1
            low += (size - half) * (self.word(low + half) < word)  # No branch to mispredict.
            size = half
        return low

    def find(self, word: int) -> int:
        """Or -1."""
        at = self.place(word)
        return at if at < self.size and self.word(at) == word else -1

    def seek(self, at: int, stop: int, ceiling: float) -> int:
        """The next entry that costs at most `ceiling`, or `stop` or more if there is none."""
        if ceiling < 0:
            return stop
        limit = int(min(ceiling / self.step, self.mask))
        while at < stop:
            if self.data[self._coarse + (at >> 10)] > limit:
                at = (at | 1023) + 1
            elif self.data[self.size + (at >> 5)] > limit:
                at = (at | 31) + 1
            elif self.data[at] & self.mask > limit:
                at += 1
            else:
                break
        return at

    def _bucket(self, head: int) -> int:
        return self._by_head + ((head * 40503 & 0xFFFF) * self._buckets >> 16)

    def _lower_heads(self, head: int, cost: int) -> None:
        while head:
            self._lower(self._bucket(head), cost)
            head >>= 5

    def _lower(self, at: int, cost: int) -> None:
        self.data[at] = min(self.data[at], cost)


class Distribution:
    """A word has the cost that the longest context gives it, plus those of backing off to there."""

    def __init__(self, row: Row, shorter: Distribution | None = None) -> None:
        """`shorter` is that of the context less its oldest word. The empty context has none."""
        self.row = row
        self.shorter = shorter
        # What is added to the cost of a word that no context lists.
        self.backoff_cost: float = 0.0
        self.unigrams: Row = row
        if self.shorter is not None:
            self.unigrams = self.shorter.unigrams
            self.backoff_cost = self.row.backoff_cost + self.shorter.backoff_cost

    def cost(self, word: int) -> float:
        if self.shorter is None:
            return self.row.cost(word)
        if (at := self.row.find(word)) >= 0:
            return self.row.cost(at)
        return self.row.backoff_cost + self.shorter.cost(word)

    def order(self, word: int) -> int:
        """The length of the longest n-gram that holds the word."""
        if self.shorter is None or self.row.find(word) >= 0:
            return self.row.order
        return self.shorter.order(word)

    def lists(self, word: int, before: Distribution) -> bool:
        """Whether a context longer than that of `before` lists the word."""
        if self is before or self.shorter is None:
            return False
        return self.row.find(word) >= 0 or self.shorter.lists(word, before)

    def least_listed(self, head: int) -> float:
        """No word with this head costs less, other than by backing off to the empty context."""
        if self.shorter is None:
            return _NEVER
        return min(self.row.least(head), self.row.backoff_cost + self.shorter.least_listed(head))

    def probability(self, word: int) -> float:
        probability: float = exp(-self.cost(word))
        return probability

    def total(self, words: list[int]) -> float:
        total = 0.0
        for word in words:
            total += self.probability(word)
        return total

    def dense(self, low: int, high: int) -> NDArray[np.float32]:
        """The probabilities of a range of words."""
        words, costs = self.row.decode(low, high)
        probabilities: NDArray[np.float32] = np.exp(-costs)
        if self.shorter is None:
            return probabilities
        dense = self.shorter.dense(low, high)
        dense *= exp(-self.row.backoff_cost)
        dense[words - low] = probabilities
        return dense
