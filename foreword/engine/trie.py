# cython: boundscheck=False, wraparound=False, cdivision=True
"""A sorted list of words as a trie in flat arrays. Compiled, with the types in the .pxd file."""

from enum import IntFlag
from typing import Any

import cython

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

    A node is 32 bytes, so that a step reads one line of memory:
        letter    the code point that leads to it
        letters   the `letter_bit` of each child. Children are in the order of their bits
        first     its first child; that of the next node ends the range
        low, high the range of the words that begin with it
        is_word   whether word `low` ends here
        head      that of those words; see `longer_head`
        least     the least cost of one, with no context
        lengths   bit n is set if n more keys can finish one; bit 7 stands for 7 or more
    """

    def __init__(
        self, tokens: list[str], unigrams: Distribution, mask: bytes, capitals: bytes
    ) -> None:
        """`mask` and `capitals` have a byte for each token: a `Mask`, and a share out of 255."""
        self.tokens = tokens
        self.flags, self.capitals = mask, capitals
        size = _count_nodes(tokens)
        self.nodes: Any
        self._memory = bytearray(cython.sizeof(self.nodes[0]) * (size + 1))
        self.nodes = cython.cast("Node*", cython.cast(cython.p_char, self._memory))
        self._link(size)
        self._bound(size, unigrams)

    def find(self, token: str) -> int:
        """A token's number, or -1."""
        return self.word(self.node(token))

    def word(self, node: int) -> int:
        """The one that ends at a node, or -1."""
        return self.nodes[node].low if node >= 0 and self.nodes[node].is_word else -1

    def node(self, prefix: str) -> int:
        """Or -1."""
        node = 0
        for character in prefix:
            if (node := self.child(node, ord(character))) < 0:
                break
        return node

    def child(self, node: int, letter: int) -> int:
        """Or -1."""
        bit = letter_bit(letter)
        if self.nodes[node].letters & bit:
            for child in range(self.first_child(node, bit), self.nodes[node + 1].first):
                if self.nodes[child].letter == letter:
                    return child
        return -1

    def first_child(self, node: int, bit: int) -> int:
        """No child before this one has that bit. It has, unless letters there share a bit."""
        earlier = self.nodes[node].letters & (bit - 1)
        first: int = self.nodes[node].first
        return first + _bit_count(earlier) + _bit_count(earlier >> 32)

    def branches(self, prefix: str) -> list[tuple[int, int, str]]:
        """The range of the words of each letter that can follow a prefix, or of "" for its end."""
        node = self.node(prefix)
        if node < 0:
            return []
        found = [(word, word + 1, "")] if (word := self.word(node)) >= 0 else []
        for at in range(self.nodes[node].first, self.nodes[node + 1].first):
            found.append((self.nodes[at].low, self.nodes[at].high, chr(self.nodes[at].letter)))
        return sorted(found)

    def _link(self, size: int) -> None:
        nodes = self.nodes
        nodes[0].high, nodes[0].head = len(self.tokens), 1
        made, depth, level_end = 1, 0, 1
        for node in range(size):
            if node == level_end:
                depth, level_end = depth + 1, made
            nodes[node].first, child = made, -1
            for word in range(nodes[node].low, nodes[node].high):
                token = self.tokens[word]
                if len(token) == depth:
                    nodes[node].is_word = True
                    continue
                letter = ord(token[depth])
                if child < 0 or nodes[child].letter != letter:
                    child, bit = made, letter_bit(letter)
                    while child > nodes[node].first and letter_bit(nodes[child - 1].letter) > bit:
                        nodes[child] = nodes[child - 1]
                        child -= 1
                    nodes[child].letter, nodes[child].low = letter, word
                    nodes[child].head = longer_head(nodes[node].head, letter)
                    nodes[node].letters |= bit
                    made += 1
                nodes[child].high = word + 1
        nodes[size].first = made

    def _bound(self, size: int, unigrams: Distribution) -> None:
        nodes = self.nodes
        for node in range(size - 1, -1, -1):
            least, lengths = 1e9, 0
            if (word := self.word(node)) >= 0 and self.flags[word] & _SEEN:
                least, lengths = unigrams.cost(word) - 1e-4, 1  # Single precision may round up.
            for child in range(nodes[node].first, nodes[node + 1].first):
                least = min(least, nodes[child].least)
                # An apostrophe may take no key, and an accented letter two.
                letter, further = nodes[child].letter, nodes[child].lengths
                lengths |= further << 1 | further * (letter == 39) | (further << 2) * (letter > 127)
            nodes[node].least, nodes[node].lengths = least, lengths & 127 | (lengths > 127) << 7


def letter_bit(letter: int) -> int:
    """Each of a to z has its own, and so has the apostrophe. Other letters share."""
    bit = 1
    if letter > 127:
        return bit << 32 + (letter & 31)
    return bit << (letter - 96 if 96 < letter < 123 else 0 if letter == 39 else 27)


def _bit_count(bits: int) -> int:
    """Of the low 32. `int.bit_count` would make a Python object."""
    bits -= bits >> 1 & 0x55555555
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333)
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F
    return (bits + (bits >> 8) + (bits >> 16) + (bits >> 24)) & 63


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
