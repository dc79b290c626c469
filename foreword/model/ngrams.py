"""An n-gram model over any store, with the rows that it has read lately."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from operator import attrgetter

from foreword.model.distribution import Distribution, Row, get_codec
from foreword.model.header import decode_description, decode_vocabulary
from foreword.model.pages import find_row

CACHE_BYTES = 40_000_000
_SLOT_BYTES = 200  # A key and its place in the cache.
_ROW_BYTES = 400
_ENTRY_BYTES = 4
_SLICE_BYTES = 360

_order = attrgetter("order")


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
        # A version never changes, so nothing goes stale. None marks a context that has no row.
        self._rows: OrderedDict[bytes, Row | None] = OrderedDict()
        self._room = cache_bytes

    def look_up(self, history: Sequence[int]) -> Lookup:
        held, rows, missing = self._rows, [self._unigrams], []
        for key in self.codec.keys(history):
            if key not in held:
                missing.append(key)
                continue
            held.move_to_end(key)
            if row := held[key]:
                rows.append(row)
                if grown := len(row.ranked) - row.slices_counted:
                    row.slices_counted += grown
                    self._room -= _SLICE_BYTES * grown
        return Lookup(rows, missing)

    def distribution(self, lookup: Lookup, pages: Iterable[bytes] = ()) -> Distribution:
        """It takes a page for each missing key. With none, it backs off to the rows it has."""
        held, rows = self._rows, lookup.rows[:]
        for key, page in zip(lookup.missing, pages, strict=False):
            if key in held:  # Another look-up has brought it meanwhile.
                row = held[key]
            else:
                found = find_row(page, key)
                row = held[key] = Row(*found, key[0] + 1) if found else None
                self._room -= _size(row)
            if row:
                rows.append(row)
        while self._room < 0:
            self._room += _size(held.popitem(last=False)[1])
        rows.sort(key=_order, reverse=True)
        return Distribution(rows, self.codec)


def _size(row: Row | None) -> int:
    if not row:
        return _SLOT_BYTES
    content = _ENTRY_BYTES * len(row.entries) + _SLICE_BYTES * row.slices_counted
    return _SLOT_BYTES + _ROW_BYTES + content
