"""An n-gram model over any store, with the rows that it has read lately."""

from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter

from foreword.model.distribution import Distribution, Row, get_codec
from foreword.model.header import decode_description, decode_vocabulary
from foreword.model.pages import find_row

CACHE_BYTES = 20_000_000
_DISTRIBUTIONS_HELD = 1024
_SLOT_BYTES = 110  # A key and its place in a dict.
_ROW_BYTES = 200
_ENTRY_BYTES = 10  # Four, and as much again and more for the slices that get ranked.


class Lookup:
    """The rows of one history: those found so far, and the keys that a store must be asked for."""

    __slots__ = ("missing", "rows")

    def __init__(self, rows: list[Row], missing: list[bytes]) -> None:
        self.rows = rows
        self.missing = missing


class NgramModel:
    """It does no I/O: a caller hands it the pages that `look_up` says are missing."""

    def __init__(self, header: bytes, cache_bytes: int = CACHE_BYTES) -> None:
        self.description = decode_description(header)
        self.vocabulary = decode_vocabulary(header)
        self.codec = get_codec(len(self.vocabulary.tokens))
        self._unigrams = Row(self.vocabulary.unigrams, 1.0, 1)
        # Two generations approximate least-recently-used at the price of one dict look-up.
        # A version never changes, so nothing goes stale. None marks a context that has no row.
        self._young: dict[bytes, Row | None] = {}
        self._old: dict[bytes, Row | None] = {}
        self._generation_bytes = cache_bytes // 2
        self._young_bytes = 0
        # Many histories have the same rows, and so can share what has been worked out from them.
        self._shared = lru_cache(_DISTRIBUTIONS_HELD)(lambda *rows: Distribution(rows, self.codec))

    def look_up(self, history: Sequence[int]) -> Lookup:
        rows, missing = [self._unigrams], []
        for key in self.codec.keys(history):
            if key in self._young:
                row = self._young[key]
            elif key in self._old:
                row = self._old[key]
                self._keep(key, row)
            else:
                missing.append(key)
                continue
            if row:
                rows.append(row)
        return Lookup(rows, missing)

    def distribution(self, lookup: Lookup, pages: Sequence[bytes] = ()) -> Distribution:
        """With no `pages` for what is missing, it backs off to the rows that are held."""
        rows = lookup.rows[:]
        for key, page in zip(lookup.missing, pages, strict=False):
            found = find_row(page, key)
            row = Row(*found, key[0] + 1) if found else None
            self._keep(key, row)
            if row:
                rows.append(row)
        rows.sort(key=attrgetter("order"), reverse=True)
        return self._shared(*rows)

    def _keep(self, key: bytes, row: Row | None) -> None:
        if self._young_bytes > self._generation_bytes:
            self._old, self._young, self._young_bytes = self._young, {}, 0
        self._young[key] = row
        self._young_bytes += _SLOT_BYTES
        if row:
            self._young_bytes += _ROW_BYTES + _ENTRY_BYTES * len(row.entries)
