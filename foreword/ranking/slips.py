"""What a typist may have meant: the words and prefixes near what was typed.

Each comes with the chance of that slip, beside a chance of 1 for typing the same letters right.
"""

import re
from array import array
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from foreword.language import Language
from foreword.ranking.lookalikes import Lookalikes
from foreword.ranking.trie import ROOT, Trie
from foreword.ranking.weakly import weakly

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
_MOST_WORDS = 12
_MOST_PREFIXES = 4
_FAR_HELD = 1024

# A promise, the chance of the slip, and the word's number. The promise is that chance times the
# probability of the commonest word that it leads to.
Candidate = tuple[float, float, int]
# The ways to read what was typed: for each node of the trie that it may lead to, the chance.
Ways = dict[int, float]


class Readings:
    """Thousands are held, so the many ways with a slip are packed."""

    __slots__ = ("_chances", "_nodes", "faithful")

    def __init__(self, faithful: Ways, slipped: Ways) -> None:
        self.faithful = faithful  # With at most accents and apostrophes left off.
        self._nodes, self._chances = array("I", slipped), array("d", slipped.values())

    @property
    def slipped(self) -> Iterator[tuple[int, float]]:
        return zip(self._nodes, self._chances)  # noqa: B905


class Near(NamedTuple):
    """What is within one slip, most promising first."""

    words: tuple[Candidate, ...]
    prefixes: tuple[tuple[float, float, int, int], ...]  # With a range of longer words.


NOTHING_TYPED = Readings({ROOT: 1.0}, {})
NO_READINGS = Readings({}, {})
NOTHING_NEAR = Near((), ())


class Slips:
    def __init__(self, tokens: list[str], frequency: NDArray[np.float64], language: Language):
        """`frequency` is each token's probability, or 0 if it is never to be suggested."""
        commonest = np.argsort(-frequency, kind="stable")[:_TARGETS]
        numbers = np.sort(commonest[frequency[commonest] > 0])
        self._numbers: list[int] = numbers.tolist()
        self._frequency = array("d", frequency[numbers].tobytes())
        self._words = [tokens[number] for number in self._numbers]
        self._language = language
        self._spelled_out = set(language.spelled_out.values())
        self._trie = Trie(self._words, frequency[numbers])
        self._unaccented = self._find_unaccented()
        self._lookalikes = Lookalikes(self._words)
        self.far = lru_cache(_FAR_HELD)(weakly(self._far))

    def read(self, typed: str, one_back: Readings, two_back: Readings) -> Readings:
        """Builds on the readings of `typed` less its last key, and less its last two."""
        faithful = self._follow(typed, one_back.faithful.items(), two_back.faithful.items())
        slipped = self._follow(typed, one_back.slipped, two_back.slipped)
        key, previous, child = typed[-1], typed[-2:-1], self._trie.child
        for node, chance in one_back.faithful.items():
            for to, slip in self._slip(node, key):
                if slipped.get(to, 0) < chance * slip:
                    slipped[to] = chance * slip
        for node, chance in two_back.faithful.items() if previous != key else ():
            if (to := child(node, key)) > 0 and (to := child(to, previous)) > 0:
                slipped[to] = max(slipped.get(to, 0), chance * SWAPPED)
        return Readings(faithful, slipped) if faithful or slipped else NO_READINGS

    def near(self, typed: str, readings: Readings, may_slip: bool) -> Near:
        chances = dict(readings.slipped) if may_slip else {}
        for node, chance in readings.faithful.items():
            if chances.get(node, 0) < chance < 1:
                chances[node] = chance
        chances.pop(ROOT, None)
        if not chances:
            return NOTHING_NEAR
        trie, numbers, words, prefixes = self._trie, self._numbers, [], []
        for node, chance in chances.items():
            start, stop = trie.start[node], trie.stop[node]
            if trie.is_word[node]:
                words.append((chance * self._frequency[start], chance, numbers[start]))
                start += 1
            if start < stop and (chance >= LEFT_OFF or len(typed) > 2):
                chance *= 1 if chance >= LEFT_OFF else UNFINISHED
                promise = chance * trie.best[node]
                prefixes.append((promise, chance, numbers[start], numbers[stop - 1] + 1))
        words.sort(reverse=True)
        prefixes.sort(reverse=True)
        return Near(tuple(words[:_MOST_WORDS]), tuple(prefixes[:_MOST_PREFIXES]))

    def _far(self, typed: str) -> list[Candidate]:
        """The whole words two slips away, as `Near.words` has those that are one."""
        found = []
        for at in self._lookalikes.within_two_edits(typed):
            chance = TWO_SLIPS * (SAME_LETTERS if set(self._words[at]) == set(typed) else 1)
            found.append((chance * self._frequency[at], chance, self._numbers[at]))
        return sorted(found, reverse=True)[:_MOST_WORDS]

    def _follow(
        self,
        typed: str,
        one_back: Iterable[tuple[int, float]],
        two_back: Iterable[tuple[int, float]],
    ) -> Ways:
        """Follows the last key, or the last two if they spell out one letter."""
        find, first_child = self._trie.letters.find, self._trie.first_child
        key, unaccented = typed[-1], self._unaccented
        ways: Ways = {}
        for node, chance in one_back:
            child = find(key, first_child[node], first_child[node + 1])
            if child > 0 and chance > ways.get(child, 0):
                ways[child] = chance
            if node in unaccented:
                self._leave_off(node, chance, key, ways)
        for node, chance in two_back if typed[-2:] in self._spelled_out else ():
            self._leave_off(node, chance, typed[-2:], ways)
        return ways

    def _leave_off(self, node: int, chance: float, keys: str, ways: Ways) -> None:
        for letters, to in self._unaccented.get(node, ()):
            if letters == keys:
                ways[to] = max(ways.get(to, 0), chance * LEFT_OFF)

    def _slip(self, node: int, key: str) -> list[tuple[int, float]]:
        """Where `key` leads if it is extra, is the wrong key, or follows a missed one."""
        language, letters, first_child = self._language, self._trie.letters, self._trie.first_child
        neighbours, last = language.neighbours.get(key, ""), letters[node]
        if key == last:
            found = [(node, DOUBLED)]
        else:
            found = [(node, EXTRA_NEIGHBOUR if last in neighbours else EXTRA)]
        # Nobody reaches for "ä" by mistake for "a".
        unlikely = normalize("NFD", key)[0] if key in language.own_letters else ""
        vowels = language.vowels if key in language.vowels else ""
        for child in range(first_child[node], first_child[node + 1]):
            if (letter := letters[child]) == unlikely:
                continue
            if letter in neighbours:
                found.append((child, NEIGHBOUR))
            elif letter != key:
                found.append((child, OTHER_VOWEL if letter in vowels else OTHER_LETTER))
            if (after := letters.find(key, first_child[child], first_child[child + 1])) > 0:
                found.append((after, UNDOUBLED if letter in (key, last) else MISSING))
        return found

    def _find_unaccented(self) -> dict[int, list[tuple[str, int]]]:
        """For each node, where letters lead when an accent or an apostrophe is left off."""
        trie, plain = self._trie, lru_cache(None)(self._language.plain)
        found: dict[int, list[tuple[str, int]]] = {}
        for match in re.finditer(r"['\x80-\U0010ffff]", trie.letters):
            node = match.start()
            if match[0] == "'":
                children = range(trie.first_child[node], trie.first_child[node + 1])
                ways = [(trie.letters[child], child) for child in children]
            else:
                ways = [(letters, node) for letters in plain(match[0])]
            if ways:
                found.setdefault(trie.parent[node], []).extend(ways)
        return found
