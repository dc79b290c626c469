"""N-grams as other tools' files hold them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MAX_ORDER = 32
"""Far above any real model: a longer row means that a file is something else."""


@dataclass
class Ngrams:
    """The n-grams of one order, in no particular sequence. There may be none."""

    ids: NDArray[np.int32]
    """A row for each n-gram, oldest word first, of indexes into the tables' `words`."""
    value: NDArray[np.float32] | NDArray[np.float64]
    """Log10 probabilities (float32), or counts (float64)."""
    backoff: NDArray[np.float32] | None = None
    """Log10 back-off weights, which counts and a model's top order lack."""


@dataclass
class NgramTables:
    """Words are spelled as in the file, markers such as `<s>` too. `orders[0]` is the unigrams."""

    words: list[str]
    orders: list[Ngrams]


def word_columns(n: int) -> list[str]:
    """Names for an n-gram's words in a data frame."""
    return [f"word{position}" for position in range(1, n + 1)]


@dataclass
class WordEntry:
    """A word of a keyboard's word list."""

    word: str
    probability: float
    is_offensive: bool
    next_words: list[tuple[str, float]]
