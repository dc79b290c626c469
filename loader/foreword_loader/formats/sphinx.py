"""CMU Sphinx's binary trie (`.lm.bin`), the format of the starter model.

All is little-endian, and logarithms are to base 1.0001:

    header      `Trie Language Model`, the order (u8), a count for each order (u32)
    levels      4 unused bytes, then tables of 65,536 f32: probabilities and back-offs for each
                middle order, and probabilities for the top order
    unigrams    count + 1 of (probability f32, back-off f32, first child u32)
    each order  count + 1 bit-packed records, then 8 spare bytes. A middle order has (word, back-off
                level 16, probability level 16, first child); the top has (word, probability level)
    words       their length in bytes (u32), then each word with a NUL after it

The trie runs from the predicted word backwards, so a child adds an older word. The header may
count too many n-grams: it sets the size of each block, and the parents give the true count.
"""

import io
import math
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from foreword.errors import DamagedModelError, ForewordError
from foreword.reading import name_of, open_bytes
from foreword_loader.formats.ngrams import Ngrams, NgramTables

SIGNATURE = b"Trie Language Model"

_LEVEL_BITS = 16
_TO_LOG10 = np.float32(math.log10(1.0001))
_UNIGRAM = np.dtype([("probability", "<f4"), ("backoff", "<f4"), ("child", "<u4")])


def starter_path() -> Path:
    """The English model inside pocketsphinx, whose import would need an audio library."""
    package = find_spec("pocketsphinx")
    if package and package.origin:
        path = Path(package.origin).parent / "model" / "en-us" / "en-us.lm.bin"
        if path.is_file():
            return path
    raise ForewordError("the starter model is missing: run `pip install pocketsphinx`")


def read_sphinx(path: str | Path) -> NgramTables:
    """Reads log10 probabilities and back-off weights."""
    with open_bytes(path) as stream:
        return parse_sphinx(stream, name_of(path))


def parse_sphinx(stream: io.BufferedReader, name: str) -> NgramTables:
    data = stream.read()
    if not data.startswith(SIGNATURE):
        raise DamagedModelError(f"{name} is not a Sphinx binary model")
    try:
        return _read_trie(_Cursor(data, len(SIGNATURE)))
    except (ValueError, IndexError) as error:
        raise DamagedModelError(f"{name} is damaged or cut short ({error})") from error


class _Cursor:
    def __init__(self, data: bytes, offset: int):
        self._data, self._offset = data, offset

    def take(self, dtype: DTypeLike, count: int) -> NDArray[Any]:
        array = np.frombuffer(self._data, dtype, count, self._offset)
        self._offset += array.nbytes
        return array


def _read_trie(cursor: _Cursor) -> NgramTables:
    order = int(cursor.take("u1", 1)[0])
    counts: list[int] = cursor.take("<u4", order).tolist()
    if order > 1:
        cursor.take("u1", 4)
    levels = (cursor.take("<f4", 1 << _LEVEL_BITS) * _TO_LOG10 for _ in range(2 * order - 3))
    tables = iter(list(levels))

    unigrams = cursor.take(_UNIGRAM, counts[0] + 1)
    ids = np.arange(counts[0], dtype=np.int32)[:, None]
    backoff = unigrams["backoff"][:-1] * _TO_LOG10 if order > 1 else None
    orders = [Ngrams(ids, unigrams["probability"][:-1] * _TO_LOG10, backoff)]
    children = unigrams["child"].astype(np.int64)
    word_bits = counts[0].bit_length()
    for n in range(2, order + 1):
        rows = int(children[-1])
        if children[0] != 0 or rows > counts[n - 1]:
            raise ValueError(f"the {n}-grams do not match their count")
        parents = np.repeat(ids, np.diff(children), axis=0)
        probabilities = next(tables)
        if n < order:
            widths = [word_bits, _LEVEL_BITS, _LEVEL_BITS, counts[n].bit_length()]
            word, backoff_level, level, children = _unpack(cursor, counts[n - 1], widths)
            backoff, children = next(tables)[backoff_level[:rows]], children[: rows + 1]
        else:
            word, level = _unpack(cursor, counts[n - 1], [word_bits, _LEVEL_BITS])
            backoff = None
        ids = np.column_stack([word[:rows].astype(np.int32), parents])
        orders.append(Ngrams(ids, probabilities[level[:rows]], backoff))

    text = cursor.take("u1", int(cursor.take("<u4", 1)[0])).tobytes()
    words = text.decode().split("\0")[:-1]
    if len(words) != counts[0] or any(o.ids.max(initial=0) >= len(words) for o in orders):
        raise ValueError("the words do not match their count")
    return NgramTables(words, orders)


def _unpack(cursor: _Cursor, count: int, widths: list[int]) -> list[NDArray[np.int64]]:
    """The fields of `count + 1` bit-packed records."""
    block = cursor.take("u1", ((count + 1) * sum(widths) + 7) // 8 + 8)
    # Overlapping 64-bit windows, one at every byte: each field lies within one of them.
    windows = np.ndarray(len(block) - 7, "<i8", block, strides=(1,))
    bit = np.arange(count + 1) * sum(widths)
    fields = []
    for width in widths:
        fields.append((windows[bit >> 3] >> (bit & 7)) & ((1 << width) - 1))
        bit += width
    return fields
