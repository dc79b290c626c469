"""Rows on disk, written in any order and read back a range of keys at a time."""

import numpy as np
import polars as pl

from foreword_loader.arrays import Ints
from foreword_loader.workspace import Scratch, Stored


class Buckets:
    """Bucket `i` holds the rows whose key is from `bounds[i]` to below `bounds[i + 1]`."""

    def __init__(self, bounds: Ints, schema: pl.Schema, scratch: Scratch) -> None:
        self._bounds, self._scratch = bounds, scratch
        self._dtype = schema.to_frame().to_numpy(structured=True).dtype
        self._runs: list[tuple[Stored, Ints]] = []  # Sorted rows, and where each bucket's begin.

    def add(self, rows: pl.DataFrame, keys: Ints) -> None:
        order = np.argsort(keys)
        stored = self._scratch.put(rows[order].to_numpy(structured=True).astype(self._dtype))
        self._runs.append((stored, keys.take(order).searchsorted(self._bounds).astype(np.int32)))

    def read(self, bucket: int) -> pl.DataFrame:
        spans = [(stored, int(cuts[bucket]), int(cuts[bucket + 1])) for stored, cuts in self._runs]
        rows = np.empty(sum(stop - start for _, start, stop in spans), self._dtype)
        at = 0
        for stored, start, stop in spans:
            offset = stored.offset + start * rows.itemsize
            self._scratch.read_into(rows[at : at + stop - start], offset)
            at += stop - start
        return pl.DataFrame({name: rows[name].copy() for name in rows.dtype.names or ()})
