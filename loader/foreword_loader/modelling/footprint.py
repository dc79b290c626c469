"""The `used_memory` of a Redis that holds a model, from the sizes that jemalloc hands out."""

from collections.abc import Sequence

import numpy as np

from foreword_loader.arrays import Ints

# Redis 7 keeps a member apart from its skip-list node, and later servers put both in one
# allocation. A full page leaves room for that within 2,048 bytes.
_STRING_HEADER, _NODE_APART = 6, 96
_NODE_WITHIN, _INDEX_SLOT = 80, 32
PAGE_BYTES = 2048 - _NODE_WITHIN
ENTRY_BYTES = 4

_SHARE_OF_SET = 16  # A set's own kilobyte, over its 64 pages.
_EMPTY_SERVER = 1_200_000  # With a few clients.
_HEADER_ROUNDING = 40_000  # Only its last chunk is rounded up.


def row_bytes(context_length: int, word_bits: int) -> float:
    """About what a row takes of a page, besides its entries."""
    key_bytes = max(1, context_length * word_bits / 8 - 1.5)  # A page shares the rest.
    return 4 + key_bytes


def fixed_bytes(header: bytes) -> int:
    return _EMPTY_SERVER + len(header) + _HEADER_ROUNDING


def page_bytes(pages: Sequence[bytes]) -> int:
    lengths = np.fromiter(map(len, pages), np.int64, len(pages))
    apart = _allocated(lengths + _STRING_HEADER) + _NODE_APART
    within = _allocated(lengths + _NODE_WITHIN) + _INDEX_SLOT
    return int(np.maximum(apart, within).sum()) + _SHARE_OF_SET * len(pages)


def _allocated(sizes: Ints) -> Ints:
    """There are four size classes between one power of two and the next."""
    step = np.maximum(16, 1 << np.maximum(np.frexp(sizes - 1)[1] - 3, 0))
    rounded: Ints = -(-sizes // step) * step
    return rounded
