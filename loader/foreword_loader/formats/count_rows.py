"""The rows of one count table, whatever its format and the arrangement of its columns.

Rows come in frames of `number`, `count` (text) and `words` (a list of cells, each of which may be
empty or hold several words). Those from a text file also have their `line`.
"""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain

import polars as pl

from foreword.corpus.blocks import numbered_blocks, refuse_any
from foreword.corpus.parquet import is_parquet, row_blocks, scan_parquet
from foreword.errors import ForewordError
from foreword_loader.formats.layouts import NUMBER, cell, known_layout, numeric_share, plain_layout

_SAMPLE_ROWS = 10_000
_TITLE_ROWS = 10
_PARQUET_BLOCK_ROWS = 200_000
_LABEL = re.compile(r"[^\W\d](?:[\w().-]| (?!\d))*")
_MISSING = {"", "na", "nan", "null", "none", "inf"}

# Column names, in lower case and without punctuation. The best name for the count comes first.
_COUNT_NAMES = [
    re.compile(pattern)
    for pattern in (
        "(match)?counts?|freq|frequency",
        ".*count.*|.*freq.*|cnt|occurrences|total",
        "n|c",
    )
]
_NGRAM_NAME = re.compile(r"(n|uni|bi|tri|quad|four|five|\d)?grams?|phrase|feature|words|tokens")
_PART_NAME = re.compile(
    r"(word|w|token|term|gram)\d+|(first|second|third|fourth|fifth|last|next)(word)?"
    r"|word|token|term|text|prefix|context|history|prediction"
)


def count_rows(stream: io.BufferedReader, name: str) -> Iterator[pl.DataFrame]:
    return _parquet_rows(stream, name) if is_parquet(stream) else _text_rows(stream, name)


def names_words(column: str) -> bool:
    """Whether a column's name says that it holds an n-gram or a part of one."""
    return bool(_NGRAM_NAME.fullmatch(_plain(column)) or _PART_NAME.fullmatch(_plain(column)))


def _plain(column: str) -> str:
    return re.sub(r"[\W_]", "", column.lower())


def _choose_columns(
    header: Sequence[str], numeric: Sequence[bool], name: str
) -> tuple[list[int], int]:
    """The positions of the words, oldest first, and of the count."""
    names = dict(enumerate(map(_plain, header)))
    by_name = ([at for at in names if pattern.fullmatch(names[at])] for pattern in _COUNT_NAMES)
    by_type = [at for at in names if names[at] and numeric[at] and not names_words(names[at])]
    counts = next(filter(None, by_name), by_type)
    words = (
        [at for at in names if _NGRAM_NAME.fullmatch(names[at])]
        or [at for at in names if _PART_NAME.fullmatch(names[at])]
        or [at for at in names if names[at] and not numeric[at] and at not in counts]
    )
    positions = {at: int(digits[0]) for at in words if (digits := re.search(r"\d+$", names[at]))}
    if len(positions) == len(words):
        words.sort(key=positions.__getitem__)
    are_parts = all(_PART_NAME.fullmatch(names[at]) for at in words)
    if len(counts) != 1 or not words or (len(words) > 1 and not are_parts):
        raise ForewordError(
            f"{name} has the columns {', '.join(header)}: name the count `count`,"
            " and the words `ngram` or `word1`, `word2` and so on"
        )
    return words, counts[0]


def _parquet_rows(stream: io.BufferedReader, name: str) -> Iterator[pl.DataFrame]:
    with scan_parquet(stream, name) as table:
        schema = table.collect_schema()
        numeric = [dtype.is_numeric() for dtype in schema.dtypes()]
        words, count = _choose_columns(schema.names(), numeric, name)
        cells = [
            pl.nth(at).cast(pl.List(pl.String) if schema.dtypes()[at].is_nested() else pl.String)
            for at in words
        ]
        first = 1
        for block in row_blocks(table, _PARQUET_BLOCK_ROWS):
            yield block.select(
                number=pl.int_range(first, first + len(block)),
                words=pl.concat_list(cells),
                count=pl.nth(count).cast(pl.String),
            )
            first += len(block)


def _text_rows(stream: io.BufferedReader, name: str) -> Iterator[pl.DataFrame]:
    blocks = (block for block in numbered_blocks(stream, name) if len(block))
    if (first := next(blocks, None)) is None:
        return
    separator = _separator(first["line"].head(_SAMPLE_ROWS))
    tables = (_with_cells(block, separator) for block in chain([first], blocks))
    if (table := next(tables)).is_empty():
        return
    cells = pl.col("cells")
    header, width = None, None
    if layout := known_layout(_spread_sample(table), separator):
        words, count = layout
    elif (header_at := _find_header(table["cells"].head(_TITLE_ROWS).to_list())) is None:
        words, count = plain_layout(_spread_sample(table), name)
        # Where no word can hold the separator, rows of any length are safe to read.
        width = None if separator.isspace() else table["cells"].list.len().mode().min()
    else:
        header, table = table["cells"][header_at].to_list(), table[header_at + 1 :]
        width = len(header)
        numeric = [numeric_share(_spread_sample(table), at) > 0.5 for at in range(width)]
        word_positions, count_at = _choose_columns(header, numeric, name)
        words, count = pl.concat_list(map(cell, word_positions)), cell(count_at)
    for rows in chain([table], tables):
        if header:  # Parts that were joined with `cat` repeat it.
            rows = rows.filter(cells != pl.lit(header, pl.List(pl.String)))
        if isinstance(width, int):
            refuse_any(
                rows,
                cells.list.slice(width).list.join("") != "",
                name,
                f"{{line!r}} has more than {width} cells: quote any that holds {separator!r}",
            )
        yield rows.select("number", "line", words=words, count=count)


def _spread_sample(table: pl.DataFrame) -> pl.DataFrame:
    """Rows from all through a block, since a sorted table may start with numbers as words."""
    return table.gather_every(len(table) // _SAMPLE_ROWS + 1)


def _separator(lines: pl.Series) -> str:
    """The separator that most often sets a number apart. A space is the last resort."""

    lines = lines.filter(~lines.str.starts_with("#"))
    if lines.is_empty():
        return "\t"

    def share(separator: str) -> float:
        return float(_has_number(lines, separator).sum()) / len(lines)

    best = max("\t;|,", key=share)
    if share(best) >= share(" ") / 2 and share(best):
        return best
    return " " if share(" ") else max("\t,;|", key=lines[0].count)


def _has_number(lines: pl.Series, separator: str) -> pl.Series:
    mark = re.escape(separator)
    pattern = rf'(^|{mark}) *"?\d(?:[\d.,eE+]|[\xa0\u202f]\d)*"? *({mark}|$)'
    return lines.str.contains(separator, literal=True) & lines.str.contains(pattern)


def _without_comments(block: pl.DataFrame, separator: str) -> pl.DataFrame:
    """`#` is a word too, or names a column, if a separator follows or sets a number apart."""
    lines = block["line"]
    is_comment = lines.str.starts_with("#")
    if separator != " " and is_comment.any():
        is_comment &= ~lines.str.starts_with("#" + separator) & ~_has_number(lines, separator)
    return block.filter(~is_comment)


def _with_cells(block: pl.DataFrame, separator: str) -> pl.DataFrame:
    """Splits lines, which no n-gram spans, into `cells`. Rows of empty cells are left out."""
    block = _without_comments(block, separator)
    lines = block["line"].str.strip_chars_start("\ufeff").str.replace_all("\0", "", literal=True)
    if separator == " ":
        return block.with_columns(cells=lines.str.extract_all("[^ \t]+"))
    cells = _unquoted_cells(lines, separator)
    if cells is None:
        cells = lines.str.split(separator)
    return block.with_columns(cells=cells).filter(lines.str.strip_chars(separator + " ") != "")


def _unquoted_cells(lines: pl.Series, separator: str) -> pl.Series | None:
    """None, unless there are quotes and all of them follow one convention: else they are words."""
    quoted = lines.filter(lines.str.contains('"', literal=True))
    if quoted.is_empty():
        return None
    mark = re.escape(separator)
    conventions = [
        (r'(?:[^"\t]|"")*', {'""': '"'}),  # RFC 4180
        (r'(?:[^"\t\\]|\\.)*', {'\\"': '"', "\\\\": "\\"}),  # Spark
    ]
    for content, escapes in conventions:
        whole = rf'(?:"{content}"|[^"{mark}]*){mark}'
        if (quoted + separator).str.contains(f"^(?:{whole})+$").all():
            text = pl.element().str.strip_suffix(separator)
            inside = text.str.strip_prefix('"').str.strip_suffix('"').str.replace_many(escapes)
            unquoted = pl.when(text.str.starts_with('"')).then(inside).otherwise(text)
            return (lines + separator).str.extract_all(whole).list.eval(unquoted)
    return None


def _find_header(rows: list[list[str]]) -> int | None:
    """The header is the last row before any number. Only one with familiar names has titles."""
    header_at = None
    for at, row in enumerate(rows):
        if len(row) > 1 and any(re.match(NUMBER, text) for text in row):
            break
        familiar = any(pattern.fullmatch(_plain(text)) for pattern in _COUNT_NAMES for text in row)
        if familiar and any(map(names_words, row)):
            return at
        # A first row with a bad count must not pass for a header.
        is_name = _LABEL.fullmatch(row[-1].strip()) and _plain(row[-1]) not in _MISSING
        if len(row) > 1 and (familiar or (at == 0 and is_name)):
            header_at = at
    return header_at
