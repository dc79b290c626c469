"""Tables of n-gram counts in CSV, TSV or Parquet: a file, several, or a folder of parts."""

import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl

from foreword.corpus.blocks import refuse_any
from foreword.corpus.paths import files_under
from foreword.errors import ForewordError
from foreword.reading import name_of, open_bytes
from foreword_loader.formats.count_rows import count_rows, names_words
from foreword_loader.formats.ngrams import MAX_ORDER, Ngrams, NgramTables

_GROUPED_DIGITS = r"^\d{1,3}(?:[\s'’]\d{3})+$"
_JOINED_BY_UNDERSCORES = r"^[^_@/]+(?:_[^_/]+){1,9}$"


def read_counts(paths: Sequence[str | Path]) -> Iterator[NgramTables]:
    """Counts as float64, in blocks that each number their own words. N-grams may repeat."""
    return parse_counts(_streams(paths), ", ".join(map(name_of, paths)))


def parse_counts(
    streams: Iterable[tuple[io.BufferedReader, str]], name: str
) -> Iterator[NgramTables]:
    empty = True
    for stream, file_name in streams:
        counted = 0.0
        for unchecked in count_rows(stream, file_name):
            if len(rows := _checked(unchecked, file_name, counted)):
                counted += float(rows["count"].sum())
                empty = False
                yield _as_tables(rows)
    if empty:
        raise ForewordError(f"{name} holds no n-gram counts")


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
    digits = text.str.replace_all(r"\D", "")
    text = pl.when(text.str.contains(_GROUPED_DIGITS)).then(digits).otherwise(text)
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
    if ngrams.str.contains("\xa0", literal=True).any():
        ngrams = ngrams.str.replace_all(r"\b\xa0\b", " ")
    if not ngrams.str.contains(" ", literal=True).any():
        # quanteda writes `good_morning`.
        spaced = ngrams.str.replace_all("_", " ", literal=True)
        ngrams = spaced.zip_with(ngrams.str.contains(_JOINED_BY_UNDERSCORES), ngrams)
    elif ngrams.str.contains("  ", literal=True).any():
        ngrams = ngrams.str.replace_all("  +", " ")
    return ngrams.str.split(" ")


def _as_tables(rows: pl.DataFrame) -> NgramTables:
    words = rows["words"].explode().unique()
    numbered = pl.col("words").explode().cast(pl.Enum(words)).to_physical().cast(pl.Int32)
    orders = []
    for n in range(1, rows["order"].to_numpy().max() + 1):
        ngrams = rows.filter(pl.col("order") == n)
        ids = ngrams.select(numbered).to_series().to_numpy().reshape(-1, n)
        orders.append(Ngrams(ids, ngrams["count"].to_numpy()))
    return NgramTables(words.to_list(), orders)
