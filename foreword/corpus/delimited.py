"""The text column of a CSV or TSV file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, TextIO

from foreword.corpus.columns import choose_column, find_name, named_column
from foreword.errors import ForewordError

if TYPE_CHECKING:
    from _csv import Reader

MAX_CELL_CHARACTERS = 100_000_000

_SAMPLE_CHARACTERS = 1_000_000
_SAMPLE_ROWS = 2000
_TITLE_ROWS = 10
_LABEL = re.compile(r"(?:[^\W\d]|#)[\w.:#()/%-]*(?: [\w#()/%-]+){0,2}(?<!\.)|")


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quoting: bool = True
    escape: str | None = None
    padded: bool = True

    def reader(self, lines: Iterable[str]) -> Reader:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoting else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=self.padded and self.delimiter != "\t",
            strict=True,
        )


# In order of preference. Spark escapes with a backslash, and many TSV files never quote.
_DIALECTS = [
    *(_Dialect(delimiter, escape=escape) for escape in (None, "\\") for delimiter in "\t,;|"),
    _Dialect("\t", quoting=False),
]


def delimited_cells(
    text: TextIO, name: str, column: str | None, source_column: str | None
) -> Iterator[tuple[str, str | None]]:
    """The cells of the text column, below the header if there is one."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    head = text.readlines(_SAMPLE_CHARACTERS)
    dialect, sample, width = _sniff(head)
    if not sample:
        return
    header_at = _find_header(sample, width, column or source_column)
    start = 0 if header_at is None else header_at + 1
    names = [str(n + 1) for n in range(width)] if header_at is None else sample[header_at]
    width = len(names)
    columns = [
        [row[at] for row in sample[start:_SAMPLE_ROWS] if at < len(row)] for at in range(width)
    ]
    if column is None and not any(columns):
        return
    position = choose_column(names, columns, column, name) if column or width > 1 else 0
    source = named_column(names, source_column, "--source-column", name) if source_column else None

    reader = dialect.reader(chain(head, text))
    last_line = 0
    try:
        for row in islice(filter(any, reader), start, None):
            if len(row) > width and any(row[width:]):
                if width > 1:
                    raise csv.Error(f"{len(row)} cells where {width} were expected")
                row = [dialect.delimiter.join(row)]
            if position < len(row) and row != names:  # Files joined with `cat` repeat the header.
                yield row[position], None if source is None else "".join(row[source : source + 1])
            last_line = reader.line_num
    except csv.Error as error:
        raise ForewordError(
            f"{name}, line {max(last_line, start) + 1}: {error}; put quotes round any cell that"
            f" holds {dialect.delimiter!r}, and double the quotes inside it"
        ) from error


def _sniff(head: list[str]) -> tuple[_Dialect, list[list[str]], int]:
    """The dialect that makes a table of the most rows, those rows, and their usual width.

    `csv.Sniffer` will not do: the commas and quotes of prose mislead it.
    """
    text = "".join(head)
    best, best_share = None, 0.5
    for dialect in _DIALECTS:
        if dialect.delimiter not in text or best_share == 1:
            continue
        rows, is_sound = _sample(dialect, head)
        for width, count in Counter(len(row) for row in rows if len(row) > 1).most_common(1):
            share = count / len(rows) * (1 if is_sound else 0.9)
            if share > best_share and not _is_one_column(rows, dialect.delimiter, text):
                best, best_share = (dialect, rows, width), share
    if best:
        return best
    rows, is_sound = _sample(_Dialect(","), head)
    if rows and len(rows[0]) > 1 and _is_header(rows[0]) and not _is_one_column(rows, ",", text):
        return _Dialect(","), rows, len(rows[0])  # A table with faults, which reading will name.
    dialect = _Dialect(",", padded=False) if is_sound else _Dialect("\t", quoting=False)
    return dialect, _sample(dialect, head)[0], 1


def _is_one_column(rows: list[list[str]], delimiter: str, text: str) -> bool:
    """Whether a delimiter is only the punctuation of prose, which some rows lack."""
    is_spaced = text.count(delimiter + " ") > 0.9 * text.count(delimiter)
    if is_spaced and any(len(row) == 1 for row in rows):
        return True
    has_wider_header = any(len(row) > 1 and _is_header(row) for row in rows[1:_TITLE_ROWS])
    return len(rows[0]) == 1 and _is_header(rows[0]) and not has_wider_header


def _sample(dialect: _Dialect, head: list[str]) -> tuple[list[list[str]], bool]:
    """The rows that are not empty, and whether their quoting is sound."""
    rows: list[list[str]] = []
    reader = dialect.reader(head)
    try:
        rows.extend(filter(any, reader))
    except csv.Error:
        # A full sample may just have ended inside a cell.
        return rows, reader.line_num == len(head) and sum(map(len, head)) >= _SAMPLE_CHARACTERS
    if dialect.delimiter == "\t" and dialect.quoting:
        # A writer that quotes would have put quotes round any cell that holds one.
        text = "".join(head)
        return rows, '"' not in text or bool(re.search('(?m)(^|\t)"', text))
    return rows, True


def _find_header(rows: list[list[str]], width: int, column: str | None) -> int | None:
    """The header is the first row that spans the table, if it reads as names."""
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        if column and not column.isdecimal() and find_name(row, column) is not None:
            return at
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        is_title = width > 1 and not any(row[1:])
        if not is_title:
            # A first cell that recurs below, as a sender does, is a value and not a name.
            recurs = row[0] and any(other[0] == row[0] and other != row for other in rows[at:])
            return at if _is_header(row) and not recurs and (width > 1 or len(row) == 1) else None
    return None


def _is_header(row: list[str]) -> bool:
    cells = [cell.strip() for cell in row]
    return all(map(_LABEL.fullmatch, cells)) and any(cell and " " not in cell for cell in cells)
