"""Array steps that counting and modelling share."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


def sort(keys: Ints, key_bits: int) -> tuple[Ints, Ints]:
    """The keys in order, and where each came from. Equal keys keep their order.

    NumPy's plain sort is several times faster than its argsort, so each key carries its index in
    its low bits. It is faster again on 32 bits, or on doubles, whose order is that of their bits.
    """
    index_bits = len(keys).bit_length()
    if key_bits + index_bits > 61:
        order = np.argsort(keys, kind="stable")
        return keys.take(order), order
    narrow = key_bits + index_bits <= 32
    packed: NDArray[Any] = keys.astype(np.uint32 if narrow else np.int64)
    packed <<= index_bits
    if narrow:
        packed |= np.arange(len(keys), dtype=np.uint32)
        packed.sort()
    else:
        packed |= np.arange(1 << 61, (1 << 61) + len(keys))  # The high bit avoids subnormals.
        packed.view(np.float64).sort()
        packed ^= 1 << 61
    origins = packed & ((1 << index_bits) - 1)
    packed >>= index_bits
    return packed, origins


def places_in(ordered: Ints, keys: Ints) -> Ints:
    """Where each key is in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(keys), -1)
    places = ordered.searchsorted(keys)
    return np.where(ordered.take(places, mode="clip") == keys, places, -1)


def group_numbers(strings: pl.Series) -> Ints:
    """A number for each string, the same for equal ones, in a fraction of a `group_by`'s memory."""
    numbers: Ints = np.unique(strings.hash().to_numpy(), return_inverse=True)[1]
    return numbers.astype(np.int32)


def run_starts(*columns: Ints) -> Ints:
    """Where each run of equal rows begins, and last of all, where the final one ends."""
    first, *others = columns
    changes = np.ones(len(first) + 1, bool)
    np.not_equal(first[1:], first[:-1], out=changes[1:-1])
    for column in others:
        changes[1:-1] |= column[1:] != column[:-1]
    return np.flatnonzero(changes)


def run_sums(values: Floats | Ints | NDArray[np.bool_], starts: Ints) -> Floats:
    """The sum of each run. Runs are short, which makes `add.reduceat` slow."""
    totals = np.zeros(len(values) + 1)
    np.cumsum(values, out=totals[1:], dtype=np.float64)
    return np.diff(totals.take(starts))


def starts_of(lengths: Ints | NDArray[np.bool_]) -> NDArray[np.int64]:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(firsts: Ints, lengths: Ints) -> Ints:
    """The ranges with these first numbers and lengths, end to end."""
    starts = starts_of(lengths)
    numbers = np.repeat(firsts - starts[:-1], lengths)
    numbers += np.arange(len(numbers))
    return numbers
