"""A trie in flat arrays: a few bytes a node, where objects would take a few hundred."""

from array import array

import numpy as np
from numpy.typing import NDArray

ROOT = 0


class Trie:
    """Nodes are numbered level by level, so a node's children are a run, and so are theirs.

    The children of `node` go from `first_child[node]` to `first_child[node + 1]`. The words that
    begin with it go from `start[node]` to `stop[node]`, and it is the first of them if `is_word`.
    """

    def __init__(self, words: list[str], weights: NDArray[np.float64]) -> None:
        """`words` are sorted, distinct and not empty. `best` is the highest weight under a node."""
        lengths = np.fromiter(map(len, words), np.intp, len(words))
        points = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)
        offsets = np.cumsum(lengths) - lengths
        # Letter, parent, start, stop and whether it is a word.
        levels = [np.array([[0], [ROOT], [0], [len(words)], [0]])]
        best = [np.ones(1)]
        longer, nodes, count = np.arange(len(words)), np.full(len(words), ROOT), 1
        for depth in range(lengths.max(initial=0)):
            goes_on = lengths[longer] > depth
            longer, parents = longer[goes_on], nodes[goes_on]
            letters = points[offsets[longer] + depth]
            is_new = np.diff(parents << 32 | letters, prepend=-1) != 0
            new = np.flatnonzero(is_new)
            start = longer[new]
            stop = start + np.diff(new, append=len(longer))
            is_word = lengths[start] == depth + 1
            levels.append(np.stack((letters[new], parents[new], start, stop, is_word)))
            best.append(np.maximum.reduceat(weights[longer], new))
            nodes = count - 1 + np.cumsum(is_new)
            count += len(new)

        columns = np.concatenate(levels, axis=1, dtype=np.uint32, casting="unsafe")
        self.letters: str = columns[0].tobytes().decode("utf-32-le")
        self.parent, self.start, self.stop, self.is_word = map(_to_array, columns[1:])
        self.first_child = _to_array(1 + np.searchsorted(columns[1, 1:], np.arange(count + 1)))
        self.best = array("d", np.concatenate(best).tobytes())

    def child(self, node: int, letter: str) -> int:
        """Or -1."""
        return self.letters.find(letter, self.first_child[node], self.first_child[node + 1])


def _to_array(numbers: NDArray[np.integer]) -> array[int]:
    """Python reads one number from an array several times as fast as from NumPy's."""
    return array("I", numbers.astype(np.uint32).tobytes())
