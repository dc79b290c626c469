"""Attention keys and values of tokens already read, found by longest prefix."""

from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


class StateCache:
    """A trie with one slot of `state` for each token, so texts share their common start.

    Each primer has its own `root`, a negative number.
    A path is always touched from leaf to root, which makes the least recently used slot a leaf.
    """

    def __init__(self, slots: int, layers: int, rows: int, head_size: int) -> None:
        self.state = np.zeros((layers, slots, rows, head_size), np.float32)
        self._capacity = slots
        self._children: OrderedDict[tuple[int, int], int] = OrderedDict()

    def find(self, root: int, tokens: Sequence[int]) -> list[int]:
        """The slots of the longest cached prefix. It changes nothing, so any thread may ask."""
        path: list[int] = []
        parent = root
        for token in tokens:
            slot = self._children.get((parent, token))
            if slot is None:
                break
            path.append(parent := slot)
        return path

    def store(self, root: int, tokens: Sequence[int], state: NDArray[np.float32]) -> None:
        """Keeps `state`, [layers, N, rows, head size], for the last N of `tokens`."""
        first = len(tokens) - state.shape[1]
        path = self.find(root, tokens)
        if len(path) < first:  # What came before has been evicted since the pass began.
            return
        self._touch(root, tokens, path)
        for position in range(len(path), len(tokens)):
            slot = self._free_slot()
            self.state[:, slot] = state[:, position - first]
            self._children[path[-1] if path else root, tokens[position]] = slot
            path.append(slot)
        self._touch(root, tokens, path)

    def _free_slot(self) -> int:
        if len(self._children) < self._capacity:
            return len(self._children)
        return self._children.popitem(last=False)[1]

    def _touch(self, root: int, tokens: Sequence[int], path: list[int]) -> None:
        for index in reversed(range(len(path))):
            self._children.move_to_end((path[index - 1] if index else root, tokens[index]))
