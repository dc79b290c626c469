"""Tables of n-gram counts in CSV, TSV or Parquet: a file, several, or a folder of parts."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from foreword.corpus.blocks import refuse_any
from foreword.corpus.paths import files_under
from foreword.errors import ForewordError
from foreword.reading import name_of, open_bytes
from foreword_loader.formats.count_rows import count_rows, names_words
from foreword_loader.formats.ngrams import MAX_ORDER, Ngrams, NgramTables, word_columns


def read_counts(paths: Sequence[str | Path]) -> NgramTables:
    """Reads counts as float64. Repeated n-grams add up, and the words are sorted."""
    return parse_counts(_streams(paths), ", ".join(map(name_of, paths)))


def parse_counts(streams: Iterable[tuple[io.BufferedReader, str]], name: str) -> NgramTables:
    word_type = pl.Categorical(pl.Categories.random())
    parts: dict[int, list[pl.DataFrame]] = defaultdict(list)
    for stream, file_name in streams:
        counted = 0.0
        for unchecked in count_rows(stream, file_name):
            rows = _checked(unchecked, file_name, counted)
            counted += float(rows["count"].sum())
            for (n,), ngrams in rows.group_by("order"):
                words = pl.col("words").list.to_struct(fields=word_columns(n)).struct.unnest()
                parts[n].append(ngrams.select(words.cast(word_type), "count"))
    if not parts:
        raise ForewordError(f"{name} holds no n-gram counts")
    totals = {
        n: pl.concat(parts.pop(n)).group_by(word_columns(n)).agg(pl.sum("count"))
        for n in list(parts)
    }
    return _as_tables(totals)


def _streams(paths: Sequence[str | Path]) -> Iterator[tuple[io.BufferedReader, str]]:
    for path in paths:
        for file in _parts(Path(path)) if Path(path).is_dir() else [path]:
            with open_bytes(file) as stream:
                yield stream, name_of(file)


def _parts(folder: Path) -> list[Path]:
    files = files_under(folder)
    for file in files:
        for partition in file.relative_to(folder).parts[:-1]:
            column, equals, value = partition.partition("=")
            # Spark takes such a column out of the parts, whose n-grams would be a word short.
            if equals and names_words(column) and not value.isdigit():
                raise ForewordError(
                    f"{folder} is partitioned by {column}: write it again without that partition"
                )
    return files


def _checked(rows: pl.DataFrame, name: str, counted_before: float) -> pl.DataFrame:
    """The `words`, their number as `order`, and the `count` of each row that counts."""
    text = pl.col("count").fill_null("").str.strip_chars()
    ngram = (
        pl.col("words").list.eval(pl.element().fill_null("").str.strip_chars(" ")).list.join("\n")
    )
    rows = rows.with_columns(
        count=text,
        value=text.cast(pl.Float64, strict=False),
        ngram=ngram.fill_null("").str.strip_chars("\n"),
    )
    value, ngram = pl.col("value"), pl.col("ngram")
    is_whole = (value.is_finite() & (value >= 0) & (value == value.floor())).fill_null(False)
    refuse_any(
        rows,
        ~is_whole | text.str.contains(r"^\d{1,3}\.\d{3}$"),  # 1.000 may be a thousand.
        name,
        "{count!r} is not a count: write a whole number, 0 or more, with no separators",
    )
    refuse_any(
        rows,
        (ngram == "") | ngram.str.contains("\n\n", literal=True),
        name,
        "a word is missing: fill it in, or remove the row",
    )
    refuse_any(
        rows,
        ngram.is_in(["Total", "TOTAL", "Grand Total"])
        & (2 * value == counted_before + value.cum_sum()),
        name,
        "{ngram!r} is the sum of the rows above it, not an n-gram: remove the row",
    )
    rows = rows.with_columns(words=_split(rows["ngram"])).with_columns(
        order=pl.col("words").list.len()
    )
    refuse_any(
        rows,
        pl.col("order") > MAX_ORDER,
        name,
        "{order} words are too many for an n-gram: for running text, use `foreword build`",
    )
    return rows.filter(value > 0).select("words", "order", count=value)


def _split(ngrams: pl.Series) -> pl.Series:
    # A list that pandas saved as text: ['of', 'the'].
    item = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
    if ngrams.str.contains(rf"^[\[(](?:(?:{item}),? ?)+[\])]$").all():
        inside = pl.element().str.slice(1, pl.element().str.len_chars() - 2)
        unescaped = inside.str.replace_all(r"""\\(['"\\])""", "$1")
        return ngrams.str.extract_all(item).list.eval(unescaped)
    ngrams = ngrams.str.replace_all("\n", " ", literal=True)
    if ngrams.str.contains("  ", literal=True).any():
        ngrams = ngrams.str.replace_all("  +", " ")
    return ngrams.str.split(" ")


def _as_tables(totals: dict[int, pl.DataFrame]) -> NgramTables:
    """Sorts words and rows, so that the result does not depend on how the table was cut up."""
    columns = [table[column].unique() for n, table in totals.items() for column in word_columns(n)]
    categories = pl.concat(columns).unique()
    words = categories.cast(pl.String)
    codes = categories.to_physical().gather(words.arg_sort()).to_numpy()
    id_of_code = np.zeros(codes.max() + 1, np.int32)
    id_of_code[codes] = np.arange(len(codes))
    orders = []
    for n in range(1, max(totals) + 1):
        if n not in totals:
            orders.append(Ngrams(np.empty((0, n), np.int32), np.empty(0, np.float64)))
            continue
        table, names = totals.pop(n), word_columns(n)
        ids = (pl.Series(name, id_of_code[table[name].to_physical()]) for name in names)
        table = table.with_columns(ids).sort(names)
        rows = table.select(names).to_numpy(order="c", writable=True)
        orders.append(Ngrams(rows, table["count"].to_numpy(writable=True)))
    return NgramTables(words.sort().to_list(), orders)
