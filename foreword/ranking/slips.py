"""What a typist may have meant: the words and prefixes near what was typed.

Each comes with the chance of that slip, beside a chance of 1 for typing the same letters right.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from foreword.language import Language

LEFT_OFF = 0.1  # An accent or an apostrophe. It is a habit, so it does not count as the one slip.
# These are higher than real rates, and as high as they can be before a typist who never slips
# loses a tenth of a point of savings.
UNDOUBLED = 0.012
MISSING = 0.0065
SWAPPED = 0.0065
DOUBLED = 0.006
NEIGHBOUR = 0.004
OTHER_VOWEL = 0.0033
EXTRA_NEIGHBOUR = 0.0033
EXTRA = 0.0022
OTHER_LETTER = 0.0015
# People mend a slip when they see it, so an unfinished word with one is the rarer case.
UNFINISHED = 0.03
TWO_SLIPS = 2e-5
SAME_LETTERS = 20  # Two slips that add no letter and lose none, as in "tommorow", are commoner.

_TARGETS = 60_000  # A rarer word is less likely than a slip into it from nowhere.
_TYPED_HELD = 6144


class Node:
    """A prefix of the target words. Its children are made when it is first passed through."""

    __slots__ = ("best", "children", "depth", "letter", "start", "stop", "unaccented")

    def __init__(self, letter: str, depth: int, start: int, stop: int, best: float) -> None:
        self.letter, self.depth, self.start, self.stop, self.best = letter, depth, start, stop, best
        self.children: dict[str, Node] | None = None
        # The nodes that letters reach when accents or an apostrophe are left off.
        self.unaccented: tuple[tuple[str, Node], ...] = ()


class Near(NamedTuple):
    """What is within one slip, most promising first.

    A promise is the chance of the slip times the probability of the commonest word it leads to.
    """

    words: list[tuple[float, float, int]]  # Promise, chance, and the word's number.
    prefixes: list[tuple[float, float, int, int]]  # The same, with a range of longer words.


# A way to read what was typed: where it leads, and its chance.
_Reading = tuple[Node, float]
_NOTHING = Near([], [])


class Slips:
    def __init__(self, tokens: list[str], frequency: NDArray[np.float64], language: Language):
        """`frequency` is each token's probability, or 0 if it is never to be suggested."""
        commonest = np.argsort(-frequency, kind="stable")[:_TARGETS]
        numbers = np.sort(commonest[frequency[commonest] > 0])
        self._numbers: list[int] = numbers.tolist()
        self._words = [tokens[number] for number in self._numbers]
        self._frequency: list[float] = frequency[numbers].tolist()
        self._language = language
        self._root = Node("", 0, 0, len(self._words), 1.0)
        self._faithful = lru_cache(_TYPED_HELD // 2)(self._read_faithfully)
        self._slipped = lru_cache(_TYPED_HELD // 2)(self._read_with_slip)
        self.near = lru_cache(_TYPED_HELD)(self._near)
        self.far = lru_cache(_TYPED_HELD // 8)(self._far)

    def _near(self, typed: str, may_slip: bool) -> Near:
        chances: dict[Node, float] = {}
        for node, chance in self._faithful(typed) + (self._slipped(typed) if may_slip else []):
            if chances.get(node, 0) < chance < 1 and node.depth:
                chances[node] = chance
        if not chances:
            return _NOTHING
        numbers, words, prefixes = self._numbers, [], []
        for node, chance in chances.items():
            start = node.start
            if len(self._words[start]) == node.depth:
                words.append((chance * self._frequency[start], chance, numbers[start]))
                start += 1
            if start < node.stop and (chance >= LEFT_OFF or len(typed) > 2):
                chance *= 1 if chance >= LEFT_OFF else UNFINISHED
                prefixes.append(
                    (chance * node.best, chance, numbers[start], numbers[node.stop - 1] + 1)
                )
        return Near(sorted(words, reverse=True)[:12], sorted(prefixes, reverse=True)[:4])

    def _far(self, typed: str) -> list[tuple[float, float, int]]:
        """The whole words two slips away, as `Near.words` has those that are one."""
        # Cheap tests on length and on which letters occur spare most words the edit distance.
        letters, lengths, places = self._by_length
        start, stop = np.searchsorted(lengths, (len(typed) - 2, len(typed) + 3))
        own = np.uint32(_letter_set(typed))
        close = np.flatnonzero(np.bitwise_count(letters[start:stop] ^ own) <= 3) + start
        candidates = places[close].tolist()
        words = list(map(self._words.__getitem__, candidates))
        found = []
        for word, _, at in process.extract(
            typed, words, scorer=OSA.distance, score_cutoff=2, limit=None
        ):
            chance = TWO_SLIPS * (SAME_LETTERS if set(word) == set(typed) else 1)
            found.append((chance * self._frequency[candidates[at]], chance, candidates[at]))
        return [
            (p, chance, self._numbers[at]) for p, chance, at in sorted(found, reverse=True)[:12]
        ]

    @cached_property
    def _by_length(self) -> tuple[NDArray[np.uint32], NDArray[np.intp], NDArray[np.intp]]:
        lengths = np.fromiter(map(len, self._words), np.intp)
        points = np.frombuffer("".join(self._words).encode("utf-32-le"), np.uint32)
        bits = np.uint32(1) << (points & 31)
        letters = np.bitwise_or.reduceat(bits, np.cumsum(lengths) - lengths)
        places = np.argsort(lengths, kind="stable")
        return letters[places], lengths[places], places

    def _read_faithfully(self, typed: str) -> list[_Reading]:
        """With at most accents and apostrophes left off."""
        return self._extend(self._faithful, typed) if typed else [(self._root, 1.0)]

    def _read_with_slip(self, typed: str) -> list[_Reading]:
        """The slip is either in the last key, or in those before, whose readings are cached."""
        if not typed:
            return []
        readings = self._extend(self._slipped, typed)
        key, previous = typed[-1], typed[-2:-1]
        for node, chance in self._faithful(typed[:-1]):
            readings += [(to, chance * slip) for to, slip in self._slip(node, key)]
        for node, chance in self._faithful(typed[:-2]) if previous not in ("", key) else ():
            first = self._expand(node).get(key)
            if first and (second := self._expand(first).get(previous)):
                readings.append((second, chance * SWAPPED))
        return readings

    def _extend(self, readings_of: Callable[[str], list[_Reading]], typed: str) -> list[_Reading]:
        """Follows the last key, or the last two if they spell out one letter."""
        key = typed[-1]
        readings = []
        for node, chance in readings_of(typed[:-1]):
            children = node.children if node.children is not None else self._expand(node)
            if key in children:
                readings.append((children[key], chance))
            for letters, child in node.unaccented:
                if letters == key:
                    readings.append((child, chance * LEFT_OFF))
        if len(typed) > 1 and typed[-2:] in self._language.spelled_out.values():
            for node, chance in readings_of(typed[:-2]):
                readings += [
                    (to, chance * LEFT_OFF) for two, to in node.unaccented if two == typed[-2:]
                ]
        return readings

    def _slip(self, node: Node, key: str) -> list[tuple[Node, float]]:
        """Where `key` leads if it is extra, is the wrong key, or follows a missed one."""
        language = self._language
        neighbours = language.neighbours.get(key, "")
        if key == node.letter:
            found = [(node, DOUBLED)]
        else:
            found = [(node, EXTRA_NEIGHBOUR if node.depth and node.letter in neighbours else EXTRA)]
        for letter, child in self._expand(node).items():
            if key in language.own_letters and letter == normalize("NFD", key)[0]:
                continue  # Nobody reaches for "ä" by mistake for "a".
            if letter in neighbours:
                found.append((child, NEIGHBOUR))
            elif letter != key:
                vowels = letter in language.vowels and key in language.vowels
                found.append((child, OTHER_VOWEL if vowels else OTHER_LETTER))
            if after := self._expand(child).get(key):
                found.append((after, UNDOUBLED if letter in (key, node.letter) else MISSING))
        return found

    def _expand(self, node: Node) -> dict[str, Node]:
        if node.children is not None:
            return node.children
        words, depth, start = self._words, node.depth, node.start
        children = node.children = {}
        start += start < node.stop and len(words[start]) == depth
        while start < node.stop:
            prefix = words[start][: depth + 1]
            stop = bisect_left(words, prefix + "\U0010ffff", start, node.stop)
            child = Node(prefix[-1], depth + 1, start, stop, max(self._frequency[start:stop]))
            children[child.letter] = child
            if child.letter == "'":
                node.unaccented += tuple(self._expand(child).items())
            elif not child.letter.isascii():
                node.unaccented += tuple((p, child) for p in self._language.plain(child.letter))
            start = stop
        return children


def _letter_set(word: str) -> int:
    return sum({1 << (ord(letter) & 31) for letter in word})
