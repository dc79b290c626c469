"""The table format: rows, packed into pages.

A *row* holds a context's back-off weight and an *entry* for each word seen after it. An entry is
32 bits: the word's number above its cost (a quantised -ln p). Entries are in word order, and the
vocabulary is alphabetical, so the words with a prefix are a slice.

A context's *key* is 11 bytes: how many words it has, then their numbers, newest first, packed from
the left. A *page* holds rows with consecutive keys, all of one length:

    bound      11 bytes  no key in this page is lower, and none in an earlier page is as high
    shared     u8        how many leading bytes of the bound all its keys have
    width      u8        how many bytes of a key follow those
    rows       u16
    keys       rows x width bytes
    directory  rows x (first entry u16, back-off u16); the last row runs to the end
    entries    u32 each

Numbers are little-endian. Keys are exact, not hashes, so no two contexts collide. Pages sort by
their bounds as plain bytes, so a store needs one operation: the last page at or below a key.
"""

import struct
from collections.abc import Sequence

from cython.cimports.libc.math import exp

KEY_BYTES = 11
MAX_ORDER = 5
MAX_WORD_BITS = 20
PAGE_HEADER = struct.Struct("<BBH")
KEYS_AT = KEY_BYTES + PAGE_HEADER.size
_SHARED_AT = KEY_BYTES

COST_RANGE = 32.0  # In nats: the least probability is 1e-14.
BACKOFF_STEP = 40 / 2**16
BACKOFF_CEILING = 8.0  # Imported models have weights above 1.


class Packing:
    """How many bits go to a word and to a cost, which depends on the size of the vocabulary."""

    def __init__(self, vocabulary_size: int) -> None:
        self.word_bits = max(1, (vocabulary_size - 1).bit_length())
        self.cost_bits = min(16, 32 - self.word_bits)
        self.cost_mask = (1 << self.cost_bits) - 1
        self.cost_step = COST_RANGE / 2**self.cost_bits

    def keys(self, history: Sequence[int]) -> list[bytes]:
        """The keys of a history's last word, its last two, and so on."""
        keys, key, end = [], bytearray(KEY_BYTES), 8
        for word in reversed(history):
            key[0] += 1
            end += self.word_bits
            bits, at = word << (-end & 7), (end - 1) >> 3
            while bits:
                key[at] |= bits & 255
                bits, at = bits >> 8, at - 1
            keys.append(bytes(key))
        return keys


def following(key: bytes) -> bytes:
    """The least key above this one."""
    return (int.from_bytes(key) + 1).to_bytes(KEY_BYTES)


def count_at_or_below(keys: bytes, start: int, count: int, wanted: bytes) -> int:
    """Bisects `count` sorted keys that stand side by side, each as wide as `wanted`."""
    low, width = 0, len(wanted)
    while low < count:
        middle = (low + count) >> 1
        place, at = start + middle * width, 0
        while at < width and keys[place + at] == wanted[at]:
            at += 1
        if at == width or keys[place + at] < wanted[at]:
            low = middle + 1
        else:
            count = middle
    return low


def find_row(page: bytes, key: bytes) -> tuple[bytes, float] | None:
    """A context's entries and back-off weight, if the page holds it. An empty page holds none."""
    if not page:
        return None
    shared, width, rows = page[_SHARED_AT], page[_SHARED_AT + 1], _u16(page, _SHARED_AT + 2)
    keys, wanted = _SHARED_AT + 4, key[shared : shared + width]
    row = count_at_or_below(page, keys, rows, wanted) - 1
    if row < 0 or not page.startswith(wanted, keys + row * width) or page[:shared] != key[:shared]:
        return None
    listed, entries = keys + rows * width + 4 * row, keys + rows * (width + 4)
    end = entries + 4 * _u16(page, listed + 4) if row + 1 < rows else len(page)
    weight = exp(BACKOFF_CEILING - _u16(page, listed + 2) * BACKOFF_STEP)
    return page[entries + 4 * _u16(page, listed) : end], weight


def _u16(page: bytes, at: int) -> int:
    return page[at] | page[at + 1] << 8
