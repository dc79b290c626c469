"""Count tables on disk, in the blocks that they were read in, and their commonest words.

Each block numbers its own words. Across blocks a word is known by its hash, since there may be
more words than memory holds.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from foreword_loader.arrays import Floats, Ints, places_in
from foreword_loader.count_import.buckets import Buckets
from foreword_loader.formats import NgramTables
from foreword_loader.workspace import Scratch, Stored

_HASH_BUCKETS = 256
_ORDERS = ["1", "2", "3", "4", "5"]  # The last stands for the longer ones too.
_USES = pl.Schema({"hash": pl.UInt64, **dict.fromkeys([*_ORDERS, "inside"], pl.Float64)})


@dataclass
class _Block:
    words: Stored  # In UTF-8, joined by line feeds.
    hashes: Stored
    ngrams: list[tuple[Stored, Stored]]  # The ids and counts of each order that it has.


class CountBlocks:
    def __init__(self, blocks: Iterable[NgramTables], scratch: Scratch) -> None:
        self._scratch = scratch
        self._uses = Buckets(np.arange(_HASH_BUCKETS + 1), _USES, scratch)
        self._blocks = [self._store(tables) for tables in blocks]
        self.orders = {ids.shape[1] for block in self._blocks for ids, _ in block.ngrams}

    def commonest_words(self, most: int) -> pl.DataFrame:
        """Each `word`, about how often it occurs as `count`, and in mid-sentence as `inside`.

        They are sorted by `hash`.
        """
        count = pl.max_horizontal(*_ORDERS, 1)
        inside = pl.col("inside") if 2 in self.orders else count
        kept: list[pl.DataFrame] = []
        for bucket in range(_HASH_BUCKETS):
            totals = self._uses.read(bucket).group_by("hash").sum()
            kept.append(totals.select("hash", count=count, inside=inside))
            if sum(map(len, kept)) > 2 * most or bucket == _HASH_BUCKETS - 1:
                kept = [pl.concat(kept).top_k(most, by=["count", "hash"])]
        words = kept[0].sort("hash")
        return words.with_columns(word=self._spellings(words["hash"].to_numpy()))

    def ngrams(self, hashes: Ints, numbers: Ints, unknown: int) -> Iterator[tuple[Ints, Floats]]:
        """N-grams of one order at a time, in the `numbers` that go with the sorted `hashes`."""
        for block in self._blocks:
            places = places_in(hashes, self._scratch.get(block.hashes))
            renumbered = np.where(places >= 0, numbers.take(places), unknown).astype(np.int32)
            for ids, counts in block.ngrams:
                yield renumbered.take(self._scratch.get(ids)), self._scratch.get(counts)

    def _store(self, tables: NgramTables) -> _Block:
        words, put = pl.Series(tables.words, dtype=pl.String), self._scratch.put
        hashes = words.hash().to_numpy()
        self._uses.add(_uses(tables, words), (hashes % _HASH_BUCKETS).astype(np.int64))
        text = np.frombuffer("\n".join(tables.words).encode(), np.uint8)
        orders = [(put(order.ids), put(order.value)) for order in tables.orders if len(order.ids)]
        return _Block(put(text), put(hashes), orders)

    def _spellings(self, hashes: Ints) -> pl.Series:
        spellings = np.full(len(hashes), "", object)
        for block in self._blocks:
            words = np.array(self._scratch.get(block.words).tobytes().decode().split("\n"), object)
            places = places_in(hashes, self._scratch.get(block.hashes))
            new = np.flatnonzero((places >= 0) & (spellings.take(places) == ""))
            spellings[places.take(new)] = words.take(new)
        return pl.Series(spellings.tolist(), dtype=pl.String)


def _uses(tables: NgramTables, words: pl.Series) -> pl.DataFrame:
    """How often each order says that each word occurs, and how often it follows another word."""
    uses = {column: np.zeros(len(words)) for column in (*_ORDERS, "inside")}
    for n, ngrams in enumerate(tables.orders, 1):
        for ids in ngrams.ids.T:
            uses[_ORDERS[:n][-1]] += np.bincount(ids, ngrams.value, len(words)) / n
        if n == 2:
            follows_word = words.str.contains(r"\p{L}$").to_numpy().take(ngrams.ids[:, 0])
            uses["inside"] += np.bincount(ngrams.ids[:, 1], follows_word * ngrams.value, len(words))
    return pl.DataFrame({"hash": words.hash(), **uses})
