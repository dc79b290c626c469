"""Packing rows into pages, and unpacking them. `foreword.model.pages` describes the format."""

from bisect import bisect_right

import numpy as np
from numpy.typing import NDArray

from foreword.model.codec import Codec
from foreword.model.pages import (
    BACKOFF_CEILING,
    BACKOFF_STEP,
    KEY_BYTES,
    KEYS_AT,
    PAGE_HEADER,
    following,
)
from foreword_loader.arrays import Ints, ranges, sort, starts_of
from foreword_loader.modelling.footprint import PAGE_BYTES
from foreword_loader.modelling.pruning import Rows

_MOST_ROWS = PAGE_BYTES // 9


def paginate(rows: Rows, codec: Codec) -> list[bytes]:
    count, context_length = rows.contexts.shape
    order = _in_key_order(rows.contexts, codec.word_bits)
    keys, leading = _keys(rows.contexts.take(order, axis=0), codec.word_bits)
    lengths = rows.lengths.take(order)
    moved = ranges(starts_of(rows.lengths).take(order), lengths)
    entries = codec.encode(rows.words, rows.probability).take(moved).tobytes()
    entry_starts = starts_of(lengths)
    costs = (BACKOFF_CEILING - np.log(np.maximum(rows.backoff.take(order), 1e-30))) / BACKOFF_STEP
    # Subtracting a page's first entry from this, in wrapping arithmetic, leaves its directory.
    directory = entry_starts[:-1].astype(np.uint32) + (
        np.clip(costs + 0.5, 0, 0xFFFF).astype(np.uint32) << 16
    )

    key_length = 1 + -(-context_length * codec.word_bits // 8)
    starts, heads = entry_starts.data, leading.data  # Memory views index faster than arrays.
    pages: list[bytes] = []
    first = head = 0

    def width(stop: int) -> int:
        shared = 9 - ((head ^ heads[stop - 1]).bit_length() + 7 >> 3)
        return max(1, key_length - shared)

    def size(stop: int) -> int:
        return KEYS_AT + (stop - first) * (width(stop) + 4) + 4 * (starts[stop] - starts[first])

    while first < count:
        bound = keys[first].tobytes()
        is_long = 4 * (starts[first + 1] - starts[first]) > PAGE_BYTES
        if pages and len(pages[-1]) > PAGE_BYTES and not is_long:
            # So that looking for a context just past a long row does not fetch that row.
            bound = following(keys[first - 1].tobytes())
        head = int.from_bytes(bound[1:9])
        stops = range(first + 2, min(count, first + _MOST_ROWS) + 1)
        stop = first + 1 + bisect_right(stops, PAGE_BYTES, key=size)
        shared = key_length - width(stop)
        parts = (
            bound,
            PAGE_HEADER.pack(shared, key_length - shared, stop - first),
            keys[first:stop, shared:key_length].tobytes(),
            (directory[first:stop] - np.uint32(starts[first])).tobytes(),
            entries[4 * starts[first] : 4 * starts[stop]],
        )
        pages.append(b"".join(parts))
        first = stop
    return pages


def unpack(pages: list[bytes], length: int, codec: Codec) -> Rows:
    """The rows of some pages, whose contexts all have this length."""
    keys = [np.zeros((0, KEY_BYTES), np.uint8)]
    costs, entries = [np.zeros(0, np.uint16)], []
    lengths: list[Ints] = [np.zeros(0, np.int64)]
    for page in pages:
        shared, width, rows = PAGE_HEADER.unpack_from(page, KEY_BYTES)
        key = np.zeros((rows, KEY_BYTES), np.uint8)
        key[:, :shared] = np.frombuffer(page, np.uint8, shared)
        rest = np.frombuffer(page, np.uint8, rows * width, KEYS_AT)
        key[:, shared : shared + width] = rest.reshape(rows, width)
        directory = np.frombuffer(page, "<u2", 2 * rows, KEYS_AT + rows * width)
        entries.append(page[KEYS_AT + rows * (width + 4) :])
        keys.append(key)
        costs.append(directory[1::2])
        starts = np.append(directory[::2].astype(np.int64), len(entries[-1]) // 4)
        lengths.append(starts[1:] - starts[:-1])

    packed = np.concatenate(keys)
    history = [words_of_keys(packed, place, codec.word_bits) for place in reversed(range(length))]
    words, probabilities = codec.decode(b"".join(entries))
    backoff = np.exp(BACKOFF_CEILING - np.concatenate(costs) * BACKOFF_STEP)
    of_contexts = np.stack(history, axis=1), np.concatenate(lengths), backoff
    return Rows(*of_contexts, words.astype(np.int32), probabilities)


def words_of_keys(keys: Ints, place: int, bits: int) -> Ints:
    """One word of each key, counting from the newest."""
    first, last = 1 + place * bits // 8, 1 + ((place + 1) * bits - 1) // 8
    value = np.zeros(len(keys), np.int64)
    for byte in range(first, last + 1):
        value = value << 8 | keys[:, byte]
    return (value >> 8 * last - (place + 1) * bits & (1 << bits) - 1).astype(np.int32)


def _in_key_order(contexts: Ints, word_bits: int) -> Ints:
    """Newest word first. Two words at a time fit beside an index, so two passes do."""
    order: Ints = np.arange(len(contexts))
    for older in range(0, contexts.shape[1], 2):
        pair = contexts[:, older : older + 2].take(order, axis=0).astype(np.int64)
        order = order.take(sort(pair[:, -1] << word_bits | pair[:, 0], 2 * word_bits)[1])
    return order


def _keys(contexts: Ints, word_bits: int) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]:
    """Each context's key, and the 64 bits of it that follow its length."""
    high, low = np.zeros((2, len(contexts)), np.uint64)
    for place, words in enumerate(contexts.T[::-1].astype(np.uint64), 1):
        shift = 64 - place * word_bits
        if shift >= 0:
            high |= words << shift
        else:
            high |= words >> -shift
            low |= words << 64 + shift
    keys = np.empty((len(contexts), KEY_BYTES), np.uint8)
    keys[:, 0] = contexts.shape[1]
    keys[:, 1:] = np.stack((high, low), axis=1).astype(">u8").view(np.uint8)[:, : KEY_BYTES - 1]
    return keys, high
