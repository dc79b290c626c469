# cython: boundscheck=False, wraparound=False, cdivision=True
"""The costs of mistakes, as tables over a language's letters. Compiled; see the .pxd file."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from foreword.engine.edits import KINDS, OTHER, PLACES, edit_costs
from foreword.engine.trie import letter_bit
from foreword.keyboard import DIGITS
from foreword.language import Language

_MOST_LETTERS = 128


class ErrorModel:
    """Tables are indexed by a letter's `row`. `edits.py` describes the four that hold edits."""

    def __init__(self, language: Language, letters: str, weights: Mapping[str, float]) -> None:
        """`letters` are those of a vocabulary, which may have more than its language has."""
        letters = "".join(dict.fromkeys(f"{OTHER} '{DIGITS}{language.letters}{letters}"))
        self.alphabet = letters[:_MOST_LETTERS]
        self.edge = self.alphabet.index(" ")
        self.accent = weights["accent"]
        self.apostrophe = weights["apostrophe"]

        costs = edit_costs(language, self.alphabet, weights)
        places = np.array([[weights.get(f"{k} {place}", 0.0) for place in PLACES] for k in KINDS])
        self.wrong, self.missing, self.extra, self.swapped = costs
        self.wrong_at, self.missing_at, self.extra_at, self.swapped_at = places
        self.cheapest = float((costs[:, :, 2:].min(axis=(1, 2)) + places.min(axis=1)).min())

        rows = np.zeros(max(map(ord, self.alphabet[1:])) + 1, np.intc)
        # For each letter: its key without the accent, and the two keys that spell it out.
        plain = np.zeros((len(self.alphabet), 3), np.intc)
        for row, letter in enumerate(self.alphabet[1:], 1):
            rows[ord(letter)] = row
            for keys in language.plain(letter):
                columns = slice(0, 1) if len(keys) == 1 else slice(1, 3)
                plain[row, columns] = [ord(key) for key in keys[:2]]
        self.rows = rows
        self.plain: Any = plain
        # For each key: the bits of the accented letters that it may begin.
        self.accented: Any = np.zeros(len(self.alphabet), np.uint64)
        for row, column in np.argwhere(plain[:, :2]).tolist():
            self.accented[self.row(int(plain[row, column]))] |= letter_bit(ord(self.alphabet[row]))

    def row(self, letter: int) -> int:
        return int(self.rows[letter]) if letter < len(self.rows) else 0
