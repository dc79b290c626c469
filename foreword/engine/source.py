# cython: boundscheck=False, wraparound=False, cdivision=True
"""One source of words for one request, and the keys to match it with. Compiled; see the .pxd."""

from typing import Any

from cython.cimports.libc.math import log

from foreword.engine.error_model import ErrorModel
from foreword.engine.trie import Mask, Trie, letter_bit
from foreword.model.distribution import Distribution

_OFFERED, _ANY_CASE = int(Mask.OFFERED), int(Mask.ANY_CASE)
_NEVER = 1e6


class Source:
    """A word's probability is the sum of its sources' probabilities, each times its weight."""

    def __init__(
        self,
        owner: Any,
        trie: Trie,
        distribution: Distribution,
        errors: ErrorModel,
        typed: str,
        weight: float = 1.0,
    ) -> None:
        """`typed` is folded. The search hands `owner` back with this source's words."""
        if len(typed) > 48:
            raise ValueError("No word is that long.")
        self.owner = owner
        self.trie = trie
        self.distribution = distribution
        self.errors = errors
        self.typed = typed
        self.weight_cost = -log(weight)
        # The n-grams that a word's `order` refers to. Only a model has them.
        self.ngrams: Distribution | None = None
        self.least_keys = 0  # It has no part in a bar with fewer keys typed.
        self.pinned = False  # Its words always get a slot.
        # The chance of the first key's case is `if_lower` for a word that never has a capital,
        # and `if_capital` for one that always has.
        self.if_lower = self.if_capital = 1.0
        self.shifted = False
        self.taps: list[dict[int, float]] | None = None

        # C arrays, with a place for each key.
        self.key: list[int]
        self.row: list[int]  # In the error model.
        self.letters: list[int]  # The bits of the letters that it can lead to.
        self.key_cost: list[float]
        self.word: list[int]  # The word that the first so many keys spell, or -1.
        self._read_keys()

    def _read_keys(self) -> None:
        node, self.word[0] = 0, -1
        for at in range(len(self.typed)):
            self.key[at] = ord(self.typed[at])
            self.row[at] = self.errors.row(self.key[at])
            self.letters[at] = self._letters_of(self.key[at])
            node = self.trie.child(node, self.key[at]) if node >= 0 else -1
            self.word[at + 1] = self.trie.word(node)

    def read_taps(self, taps: list[dict[int, float]]) -> None:
        """For each key typed, the cost of every code point that its touch may have meant."""
        self.taps = taps
        for at in range(len(self.typed)):
            self.key_cost[at] = taps[at][self.key[at]]
            for key in taps[at]:
                self.letters[at] |= self._letters_of(key)

    def typed_cost(self) -> float:
        """That of the touches, if every key that they gave was the one meant."""
        total = 0.0
        for at in range(len(self.typed)):
            total += self.key_cost[at]
        return total

    def hit_cost(self, letter: int, at: int) -> float:
        """The cost of the key at `at`, for someone who meant `letter` and made no edit."""
        cost = self.touch_cost(letter, at)
        if letter > 127:
            bare = self.errors.plain[self.errors.row(letter), 0]
            cost = min(cost, self.touch_cost(bare, at) + self.errors.accent)
        return cost

    def touch_cost(self, key: int, at: int) -> float:
        if key == self.key[at]:
            return self.key_cost[at]
        return _NEVER if self.taps is None else self.taps[at].get(key, _NEVER)

    def word_cost(self, word: int, cost: float, keys: int) -> float:
        """This source's part in a word whose own cost is `cost`, with so many keys typed."""
        flags = self.trie.flags[word]
        if keys < self.least_keys or not flags & _OFFERED:
            return _NEVER
        cost += self.weight_cost
        if keys and self.if_lower != self.if_capital and not flags & _ANY_CASE:
            capital = self.trie.capitals[word] / 255.0
            cost -= log(self.if_lower * (1 - capital) + self.if_capital * capital)
        return cost

    def _letters_of(self, key: int) -> int:
        """The bits of the letters that a key can lead to. An apostrophe may be left off."""
        accented: int = self.errors.accented[self.errors.row(key)]
        return letter_bit(key) | letter_bit(39) | accented
