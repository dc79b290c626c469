"""Finding the contexts in which a corpus mostly spells a word in another way than usual."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from foreword.model.header import ANY_WORD
from foreword.model.pages import MAX_WORD_BITS
from foreword_loader.arrays import Ints, places_in
from foreword_loader.counting.corpus_counts import CorpusCounts
from foreword_loader.counting.tokens import Block, TokenisedCorpus
from foreword_loader.words.forms import pack
from foreword_loader.words.vocabulary import Numbering
from foreword_loader.workspace import Workspace

_LEAD = 2  # By how many uses a spelling must beat the one that a shorter context gives.
_MOST_TOKENS = 150_000_000  # Unusual uses are held in memory, so a larger corpus is sampled.


@dataclass
class UnusualUses:
    """How often each unusual spelling follows one token, and two: `key`, `spelling` and `uses`."""

    bigrams: pl.DataFrame
    trigrams: pl.DataFrame


def count_unusual(
    corpus: TokenisedCorpus, words: Numbering, sources: Ints, min_sources: int
) -> UnusualUses:
    """`sources` has one for each line."""
    spellings = words.unusual.drop_nulls().unique().sort()
    choices = (words.unusual.rank("dense").cast(pl.Int32) - 1).fill_null(-1).to_numpy()
    is_unusual, rows = choices >= 0, np.arange(len(choices), dtype=np.int32)
    stride = 1 + int(corpus.pieces["count"].sum()) // _MOST_TOKENS

    def work(block: Block) -> pl.DataFrame:
        places = np.flatnonzero(corpus.stream(block, is_unusual))
        # A block ends with a START, which thus also comes before its first token.
        pieces = corpus.stream(block, rows, places - np.arange(3)[:, None])
        word, previous, older = words.numbers.take(pieces)
        lines = block.lines_at(places)
        uses = pl.DataFrame(
            {
                "key": pack(word, previous, older),
                "choice": choices.take(pieces[0]),
                "source": sources.take(lines),
            }
        )
        return uses.filter((previous != words.start) & (lines % stride == 0))

    uses = pl.concat(map(work, corpus.blocks))

    def counted(key: pl.Expr) -> pl.DataFrame:
        # Most keys are rare, and a sort is the quickest way to be rid of them.
        keyed = uses.with_columns(key)
        keys, gap = np.sort(keyed["key"].to_numpy()), max(_LEAD, min_sources) - 1
        repeated = pl.Series(keys[gap:][keys[gap:] == keys[:-gap]]).unique()
        return (
            keyed.filter(pl.col("key").is_in(repeated.implode()))
            .group_by("key", "choice")
            .agg(uses=pl.len().cast(pl.Float32) * stride, sources=pl.col("source").n_unique())
            .filter(pl.col("sources") >= min_sources)
            .select("key", "uses", spelling=pl.lit(spellings).gather("choice"))
        )

    return UnusualUses(counted(pl.col("key") | ANY_WORD), counted(pl.col("key")))


def learn_forms(
    unusual: UnusualUses, counts: CorpusCounts, words: Numbering, workspace: Workspace
) -> pl.DataFrame:
    """Each form's `key` and `spelling`."""
    usual = pl.Series(map(words.vocabulary.spelling, range(words.size)), dtype=pl.String)
    own = pl.lit(usual).gather(pl.col("key") // (1 << 2 * MAX_WORD_BITS))

    totals = _totals(counts, 2, unusual.bigrams["key"], unusual.bigrams["key"].clear(), workspace)
    bigrams = _winners(unusual.bigrams, totals.with_columns(usual=own, otherwise=own))
    totals = _totals(counts, 3, unusual.trigrams["key"], bigrams["key"], workspace)
    shorter = (pl.col("key") | ANY_WORD).replace_strict(
        bigrams["key"], bigrams["spelling"], default=own, return_dtype=pl.String
    )
    trigrams = _winners(unusual.trigrams, totals.with_columns(usual=own, otherwise=shorter))
    return pl.concat([bigrams, trigrams])


def _winners(unusual: pl.DataFrame, totals: pl.DataFrame) -> pl.DataFrame:
    """The contexts in which a spelling clearly beats the one that they have `otherwise`."""
    uses, spelling = pl.col("uses"), pl.col("spelling")
    usual = totals.join(unusual.group_by("key").agg(uses.sum()), on="key", how="left").select(
        "key", uses=pl.col("total") - uses.fill_null(0), spelling="usual"
    )
    contenders = pl.concat([unusual, usual]).join(totals.select("key", "otherwise"), on="key")
    to_beat = contenders.filter(spelling == pl.col("otherwise")).select("key", to_beat="uses")
    return (
        contenders.join(to_beat, on="key", how="left")
        .filter(uses >= pl.col("to_beat").fill_null(0) + _LEAD)
        .sort("uses", "spelling")
        .group_by("key")
        .agg(spelling.last())
    )


def _totals(
    counts: CorpusCounts, order: int, keys: pl.Series, bigrams: pl.Series, workspace: Workspace
) -> pl.DataFrame:
    """The counts of the repeated n-grams that have these keys, or end with these bigrams."""
    wanted, endings = (series.unique().sort().to_numpy() for series in (keys, bigrams))

    def work(number: int) -> tuple[Ints, Ints]:
        levels = counts.partition(number, order)
        level = levels[-1]
        repeated = np.flatnonzero(level.count >= _LEAD)
        rows = np.repeat(np.arange(len(level.lengths)), level.lengths).take(repeated)
        word: Ints = repeated
        for each in reversed(levels):
            word = each.parent.take(word)
        found = pack(word, *level.contexts.take(rows, axis=0).T[::-1])
        chosen = (places_in(wanted, found) >= 0) | (places_in(endings, found | ANY_WORD) >= 0)
        return found[chosen], level.count.take(repeated[chosen]).astype(np.int64)

    numbers = range(len(counts.partitions) if order <= len(counts.tallies) + 1 else 0)
    parts = [np.zeros((2, 0), np.int64), *map(np.array, workspace.map(work, numbers))]
    found, total = np.concatenate(parts, axis=1)
    return pl.DataFrame({"key": found, "total": total.astype(np.float32)})
