"""Arranging n-grams that another tool counted or estimated as our own counter leaves them."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from foreword_loader.arrays import Floats, Ints, run_starts, run_sums
from foreword_loader.formats import NgramTables
from foreword_loader.formats.ngrams import word_columns
from foreword_loader.modelling.smoothing import Level
from foreword_loader.words.vocabulary import Numbering

_LEAST = 1e-14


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
    frames = closed(frames, words.size)

    unigrams = frames[0]["value"].fill_null(_LEAST).clip(_LEAST, 1).to_numpy().copy()
    unigrams[words.start] = _LEAST
    below = unigrams
    joint = unigrams.copy()  # The probability of each n-gram as a whole.
    joint[words.start] = max(unigrams[words.end], 0.05)
    levels = []
    for n, (parent, starts, contexts, prefix) in enumerate(links(frames), 1):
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


def closed(frames: list[pl.DataFrame], size: int) -> list[pl.DataFrame]:
    """Sorted, with every word and every n-gram's suffix present; `value` is null where added."""
    done: list[pl.DataFrame] = []
    for n in range(len(frames), 0, -1):
        columns = word_columns(n)
        frame = frames[n - 1]
        if n == 1:
            needed = pl.DataFrame({"word1": np.arange(size, dtype=np.int32)})
        else:
            needed = suffixes(done[-1], n) if done else frame.select(columns).clear()
        missing = needed.join(frame, on=columns, how="anti")
        whole = pl.concat([frame, missing], how="diagonal")
        done.append(whole.unique(columns, keep="first").sort(columns))
    return done[::-1]


def suffixes(longer: pl.DataFrame, n: int) -> pl.DataFrame:
    names = dict(zip(word_columns(n), word_columns(n + 1)[1:], strict=True))
    return longer.select(**names)


def links(frames: list[pl.DataFrame]) -> Iterator[tuple[Ints, Ints, Ints, Ints]]:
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
