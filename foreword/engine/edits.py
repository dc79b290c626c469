"""The cost (-ln p) of each way to mistype a word.

An *edit* is a wrong, missing or extra letter, or two that are swapped. Its cost is a sum of fitted
weights, one for each of its features, so a layout that nobody has typos for gets costs from where
its keys are. Leaving off an accent or an apostrophe is a habit, and does not count as an edit.
"""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from foreword.keyboard import DIGITS, Keyboard
from foreword.language import Language

KINDS = ("wrong", "missing", "extra", "swapped")
PLACES = ("first", "inner", "last")
NEVER = 1e6
OTHER = "\ufffd"  # Stands for every letter that has no row of its own.
_TOUCHING = ("beside", "diagonal")
_FITTED_LAYOUT = ("qwertyuiop", "asdfghjkl", "zxcvbnm")


class Features:
    """What the cost of an edit depends on, by the names that the fitted weights have."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._centres = dict(Keyboard(language.layout).centres)
        width = len(language.layout[0])
        for column, digit in enumerate(DIGITS):
            self._centres[digit] = ((column + 0.5) * width / len(DIGITS), -0.5)
        self._below_all = len(language.layout) + 0.5, width / 2
        # Weights for single letters come from English spelling, on its layout.
        self._by_letter = language.code == "en" and tuple(language.layout) == _FITTED_LAYOUT

    def of(self, kind: str, one: str, other: str) -> list[str] | None:
        """None for an edit that nobody makes."""
        key = other if kind in ("wrong", "extra") else ""
        near = self._nearness(one, other)
        if key.isdigit():
            return ["wrong", "wrong digit"] if kind == "wrong" and near in _TOUCHING else None
        if other.isdigit() or (kind in ("wrong", "swapped") and (one == other or one.isdigit())):
            return None
        if self._has_accent(key) and not self._may_be_mistake(kind, one, key):
            return None
        if other == " ":
            return ["space missing"] if kind == "missing" else None
        if kind == "wrong" and one == " ":
            return ["space wrong", *(["space wrong near"] if near in _TOUCHING else [])]
        return [kind, *(f"{kind} {name}" for name in self._names(kind, one, other, near))]

    def _names(self, kind: str, one: str, other: str, near: str) -> Iterator[str]:
        vowels = self._language.vowels
        if near and (kind != "missing" or near == "same"):
            yield near
        if one in vowels and other in vowels:
            yield "vowels"
        elif one in vowels or other in vowels:
            yield "vowel and consonant"
        if other == "'" or (one == "'" and kind != "extra"):
            yield "apostrophe"
        if self._by_letter and one.isascii() and other.isascii() and other.isalpha():
            if kind == "wrong":
                yield f"{one}>{other}"
            elif kind != "swapped":
                yield other

    def _nearness(self, one: str, other: str) -> str:
        if one == other:
            return "same"
        if other not in self._centres:
            return ""
        x, y = self._centres[other]
        if one == " ":  # The space bar lies under the middle of the last row.
            bar_y, bar_x = self._below_all
            return "diagonal" if bar_y - y == 1 and abs(x - bar_x) <= 3 else ""
        if one not in self._centres:
            return ""
        distance = math.dist(self._centres[one], (x, y))
        if distance <= 1.01 and self._centres[one][1] == y:
            return "beside"
        return "diagonal" if distance <= 1.45 else "near" if distance <= 2.1 else ""

    def _has_accent(self, key: str) -> bool:
        return normalize("NFD", key) != key

    def _may_be_mistake(self, kind: str, letter: str, key: str) -> bool:
        """An accent takes a long press, unless its letter has a key. People do pick a wrong one."""
        same_base = normalize("NFD", letter)[0] == normalize("NFD", key)[0]
        if kind == "wrong" and same_base:
            return self._has_accent(letter)
        return key in self._centres


def edit_costs(
    language: Language, alphabet: str, weights: Mapping[str, float]
) -> NDArray[np.float64]:
    """A table for each kind. A space stands for the edge of a word.

    wrong    [letter meant, key]
    missing  [letter before, letter]
    extra    [key beside it, key]
    swapped  [first letter meant, second]
    """
    features = Features(language)
    costs = np.full((len(KINDS), len(alphabet), len(alphabet)), NEVER)
    for at, kind in enumerate(KINDS):
        for (row, one), (column, other) in product(enumerate(alphabet), repeat=2):
            # Two letters that both count as OTHER are seldom the same one.
            if names := features.of(kind, one, "\ufffc" if other == OTHER else other):
                costs[at, row, column] = max(1.0, sum(weights.get(name, 0) for name in names))
    return costs
