"""Arranging n-grams that another tool counted or estimated as our own counter leaves them."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from foreword_loader.arrays import Floats, Ints, run_starts, run_sums
from foreword_loader.counting.corpus_counts import Unigrams
from foreword_loader.counting.counts import TALLIED, Counts, tally
from foreword_loader.formats import NgramTables
from foreword_loader.formats.ngrams import word_columns
from foreword_loader.modelling.smoothing import Level
from foreword_loader.words.vocabulary import Numbering

_LEAST = 1e-14


def from_counts(
    tables: NgramTables, words: Numbering, order: int
) -> tuple[Unigrams, list[Counts], Ints]:
    """The tables may lack whole orders, and rare n-grams. What they leave out counts as singles."""
    frames = [
        frame.filter(pl.col("value") > 0).group_by(word_columns(n)).agg(pl.col("value").sum())
        for n, frame in enumerate(_frames(tables, words), 1)
    ]
    frames = _closed(frames, words.size)
    links = list(_links(frames))
    counts = [frame["value"].fill_null(0).to_numpy().astype(float) for frame in frames]
    adjusted = [np.maximum(count, 1) for count in counts]
    for below in reversed(range(len(links))):
        parent, size = links[below][0], len(counts[below])
        counts[below + 1] = np.maximum(counts[below + 1], 1)
        explained = np.bincount(parent, counts[below + 1], size)
        counts[below] = np.maximum(counts[below], explained)
        adjusted[below] = np.bincount(parent, minlength=size) + counts[below] - explained
    adjusted[0] = np.where(counts[0] > 0, adjusted[0], 0)
    adjusted[0][words.start] = 0
    if len(frames) > order:
        adjusted[order - 1] = counts[order - 1]

    levels = []
    for below, (parent, starts, contexts, prefix) in enumerate(links[: order - 1]):
        count = counts[below + 1]
        as_context = np.where(prefix >= 0, counts[below].take(prefix), 0)
        singles = np.maximum(as_context - run_sums(count, starts), 0)
        distinct = np.maximum(adjusted[below + 1], 1)
        levels.append(Counts(contexts, np.diff(starts), singles, parent, count, distinct, None))
    tallies = np.array([tally(level.adjusted) for level in levels]).reshape(-1, TALLIED + 1)
    return Unigrams(counts[0], adjusted[0], None), levels, tallies


def from_probabilities(tables: NgramTables, words: Numbering) -> tuple[Floats, list[Level]]:
    frames = _merged_spellings(tables, words)
    for n in range(len(frames) - 1, 0, -1):
        # A context with a weight and no n-grams still scales its words, so it needs a row.
        columns = word_columns(n)
        weighted = frames[n - 1].filter(
            (pl.col("backoff") != 1) & (pl.col(columns[-1]) != words.end)
        )
        childless = weighted.join(frames[n], on=columns, how="anti").select(
            *columns, pl.lit(words.unknown, pl.Int32).alias(f"word{n + 1}")
        )
        frames[n] = pl.concat([frames[n], childless], how="diagonal")
    frames = _closed(frames, words.size)

    unigrams = frames[0]["value"].fill_null(_LEAST).clip(_LEAST, 1).to_numpy().copy()
    unigrams[words.start] = _LEAST
    below = unigrams
    joint = unigrams.copy()  # The probability of each n-gram as a whole.
    joint[words.start] = max(unigrams[words.end], 0.05)
    levels = []
    for n, (parent, starts, contexts, prefix) in enumerate(_links(frames), 1):
        lengths = np.diff(starts)
        known = prefix >= 0
        backoff = np.where(known, frames[n - 1]["backoff"].fill_null(1).to_numpy().take(prefix), 1)
        backed_off = np.maximum(np.repeat(backoff, lengths) * below.take(parent), _LEAST)
        given = frames[n]["value"].to_numpy()
        below = np.clip(np.where(np.isnan(given), backed_off, given), _LEAST, 1)
        joint = np.repeat(np.where(known, joint.take(prefix), 1e-9), lengths) * below
        importance = joint * np.abs(np.log(below / backed_off))
        surplus = run_sums(below - backed_off, starts)
        levels.append(Level(contexts, lengths, backoff, surplus, parent, below, importance))
    return unigrams, levels


def _frames(tables: NgramTables, words: Numbering) -> Iterator[pl.DataFrame]:
    for n, ngrams in enumerate(tables.orders, 1):
        columns = dict(zip(word_columns(n), words.numbers.take(ngrams.ids.T), strict=True))
        yield pl.DataFrame({**columns, "value": ngrams.value.astype(float)})


def _merged_spellings(tables: NgramTables, words: Numbering) -> list[pl.DataFrame]:
    """Where "The" and "the" become one, they add up as words, and the commoner is the context."""
    unigrams = tables.orders[0]
    commonness = np.full(len(tables.words), -99.0)
    commonness[unigrams.ids[:, 0]] = unigrams.value
    commonness += np.arange(len(commonness)) * 1e-12  # No ties.
    shared = np.bincount(words.numbers).take(words.numbers) > 1
    frames = []
    for ngrams, frame in zip(tables.orders, _frames(tables, words), strict=True):
        columns = word_columns(ngrams.ids.shape[1])
        frame = frame.with_columns(
            value=10 ** pl.col("value"),
            backoff=1.0 if ngrams.backoff is None else 10.0 ** ngrams.backoff.astype(float),
            context=commonness.take(ngrams.ids[:, :-1]).sum(axis=1),
            word=commonness.take(ngrams.ids[:, -1]),
            merges=shared.take(ngrams.ids).sum(axis=1) > 0,
        )
        best = pl.col("context").max()
        merged = (
            frame.filter("merges")
            .filter(pl.col("context") == (best.over(columns[:-1]) if columns[1:] else best))
            .sort("word")
            .group_by(columns)
            .agg(pl.col("value").sum(), pl.col("backoff").last())
        )
        frames.append(pl.concat([frame.filter(~pl.col("merges")).select(merged.columns), merged]))
    return frames


def _closed(frames: list[pl.DataFrame], size: int) -> list[pl.DataFrame]:
    """Sorted, with every word and every n-gram's suffix present; `value` is null where added."""
    closed: list[pl.DataFrame] = []
    for n in range(len(frames), 0, -1):
        columns = word_columns(n)
        frame = frames[n - 1]
        if n == 1:
            needed = pl.DataFrame({"word1": np.arange(size, dtype=np.int32)})
        else:
            needed = suffixes(closed[-1], n) if closed else frame.select(columns).clear()
        missing = needed.join(frame, on=columns, how="anti")
        whole = pl.concat([frame, missing], how="diagonal")
        closed.append(whole.unique(columns, keep="first").sort(columns))
    return closed[::-1]


def suffixes(longer: pl.DataFrame, n: int) -> pl.DataFrame:
    names = dict(zip(word_columns(n), word_columns(n + 1)[1:], strict=True))
    return longer.select(**names)


def _links(frames: list[pl.DataFrame]) -> Iterator[tuple[Ints, Ints, Ints, Ints]]:
    """For each order from 2: parents, where contexts start, their words, and their own rows."""
    for n in range(1, len(frames)):
        columns = word_columns(n)
        below = frames[n - 1].select(columns).with_row_index("row")

        def rows(ngrams: pl.DataFrame, below: pl.DataFrame = below) -> Ints:
            found = ngrams.join(below, on=ngrams.columns, how="left", maintain_order="left")
            return found["row"].cast(pl.Int32).fill_null(-1).to_numpy()

        starts = run_starts(*(frames[n][column].to_numpy() for column in columns))
        contexts = frames[n].select(columns)[starts[:-1]]
        yield rows(suffixes(frames[n], n)), starts, contexts.to_numpy(order="c"), rows(contexts)
