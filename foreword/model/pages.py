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

import math
import struct
from collections.abc import Sequence

KEY_BYTES = 11
MAX_ORDER = 5
MAX_WORD_BITS = 20
PAGE_HEADER = struct.Struct("<BBH")
KEYS_AT = KEY_BYTES + PAGE_HEADER.size

COST_RANGE = 32.0  # In nats: the least probability is 1e-14.
BACKOFF_STEP = 40 / 2**16
BACKOFF_CEILING = 8.0  # Imported models have weights above 1.

_DIRECTORY = struct.Struct("<HH")


class Packing:
    """How many bits go to a word and to a cost, which depends on the size of the vocabulary."""

    def __init__(self, vocabulary_size: int) -> None:
        self.word_bits = max(1, (vocabulary_size - 1).bit_length())
        self.cost_bits = min(16, 32 - self.word_bits)
        self.cost_mask = (1 << self.cost_bits) - 1
        self.cost_step = COST_RANGE / 2**self.cost_bits

    def keys(self, history: Sequence[int]) -> list[bytes]:
        """The keys of a history's last word, its last two, and so on."""
        keys = []
        packed, shift = 0, 80
        for word in reversed(history):
            shift -= self.word_bits
            packed += (1 << 80) + (word << shift)
            keys.append(packed.to_bytes(KEY_BYTES))
        return keys


def following(key: bytes) -> bytes:
    """The least key above this one."""
    return (int.from_bytes(key) + 1).to_bytes(KEY_BYTES)


def find_row(page: bytes, key: bytes) -> tuple[bytes, float] | None:
    """A context's entries and back-off weight, if the page holds it. An empty page holds none."""
    if not page:
        return None
    shared, width, rows = PAGE_HEADER.unpack_from(page, KEY_BYTES)
    if page[:shared] != key[:shared]:
        return None
    wanted = key[shared : shared + width]
    directory = KEYS_AT + rows * width
    at = page.find(wanted, KEYS_AT, directory)
    while at >= 0 and (at - KEYS_AT) % width:
        at = page.find(wanted, at + 1, directory)
    if at < 0:
        return None
    row = (at - KEYS_AT) // width
    entries = directory + 4 * rows
    first, backoff = _DIRECTORY.unpack_from(page, directory + 4 * row)
    end = len(page)
    if row + 1 < rows:
        end = entries + 4 * _DIRECTORY.unpack_from(page, directory + 4 * row + 4)[0]
    weight = math.exp(BACKOFF_CEILING - backoff * BACKOFF_STEP)
    return page[entries + 4 * first : end], weight
