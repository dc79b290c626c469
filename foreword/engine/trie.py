# cython: boundscheck=False, wraparound=False, cdivision=True
"""A sorted list of words as a trie in flat arrays. Compiled, with the types in the .pxd file."""

from array import array
from enum import IntFlag

from foreword.model.distribution import Distribution, longer_head


class Mask(IntFlag):
    """What the search may do with a word. With neither of the first two, it is never seen."""

    OFFERED = 1
    BLOCKED = 2  # Never offered, but a typist may have meant it.
    UNLISTED = 4  # No dictionary has it.
    ANY_CASE = 8  # Its case says nothing, as everybody leaves "i" to the keyboard.


_SEEN = int(Mask.OFFERED | Mask.BLOCKED)


class Trie:
    """Node 0 is the root. Nodes go level by level, so the children of one are a range.

    For each node:
        letter    the code point that leads to it
        bit       that letter's `letter_bit`
        head      that of the words that begin with it; see `longer_head`
        first     its first child; that of the next node ends the range
        letters   the bits of its children, which spares most scans of the children
        low, high the range of the words that begin with it
        word      the word that ends at it, or -1
        least     the least cost, with no context, of a word that begins with it
    """

    def __init__(
        self, tokens: list[str], unigrams: Distribution, mask: bytes, capitals: bytes
    ) -> None:
        """`mask` and `capitals` have a byte for each token: a `Mask`, and a share out of 255."""
        self.tokens = tokens
        self.flags, self.capitals = array("B", mask + b"\0"), array("B", capitals + b"\0")
        size = _count_nodes(tokens)
        zeros = array("i", [0]) * (size + 1)
        self.letter, self.first, self.letters = zeros[:], zeros[:], zeros[:]
        self.bit, self.low, self.high, self.word = zeros[:], zeros[:], zeros[:], zeros
        self.head = array("H", [1]) * size
        self.least = array("f", [1e9]) * size
        self._link(size)
        self._bound(size, unigrams)

    def find(self, token: str) -> int:
        """A token's number, or -1."""
        node = self.node(token)
        return self.word[node] if node >= 0 else -1

    def node(self, prefix: str) -> int:
        """Or -1."""
        node = 0
        for character in prefix:
            if (node := self.child(node, ord(character))) < 0:
                break
        return node

    def child(self, node: int, letter: int) -> int:
        """Or -1."""
        for child in range(self.first[node], self.first[node + 1]):
            if self.letter[child] == letter:
                return child
        return -1

    def branches(self, prefix: str) -> list[tuple[str, int, int]]:
        """Each letter that can follow a prefix, or "" for its end, and the range of its words."""
        node = self.node(prefix)
        if node < 0:
            return []
        found = [("", self.low[node], self.low[node] + 1)] if self.word[node] >= 0 else []
        for child in range(self.first[node], self.first[node + 1]):
            found.append((chr(self.letter[child]), self.low[child], self.high[child]))
        return found

    def _link(self, size: int) -> None:
        self.high[0] = len(self.tokens)
        made, depth, level_end = 1, 0, 1
        for node in range(size):
            if node == level_end:
                depth, level_end = depth + 1, made
            self.first[node], self.word[node] = made, -1
            for word in range(self.low[node], self.high[node]):
                token = self.tokens[word]
                if len(token) == depth:
                    self.word[node] = word
                    continue
                letter = ord(token[depth])
                if made == self.first[node] or self.letter[made - 1] != letter:
                    self.letter[made], self.low[made] = letter, word
                    self.head[made] = longer_head(self.head[node], letter)
                    self.bit[made] = letter_bit(letter)
                    self.letters[node] |= self.bit[made]
                    made += 1
                self.high[made - 1] = word + 1
        self.first[size] = made

    def _bound(self, size: int, unigrams: Distribution) -> None:
        for node in range(size - 1, -1, -1):
            word = self.word[node]
            if word >= 0 and self.flags[word] & _SEEN:
                self.least[node] = unigrams.cost(word) - 1e-4  # Single precision may round up.
            for child in range(self.first[node], self.first[node + 1]):
                self.least[node] = min(self.least[node], self.least[child])


def letter_bit(letter: int) -> int:
    """Each of a to z has its own, and so has the apostrophe. Other letters share."""
    return 1 if letter == 39 else 2 << (letter % 30)


def _count_nodes(tokens: list[str]) -> int:
    size, previous = 1, ""
    for token in tokens:
        if token < previous:
            raise ValueError("The tokens are not sorted.")
        shared = 0
        while shared < min(len(previous), len(token)) and previous[shared] == token[shared]:
            shared += 1
        size += len(token) - shared
        previous = token
    return size
