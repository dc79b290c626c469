"""The messages of a CSV or TSV file, whose dialect CleverCSV finds."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from statistics import multimode
from typing import TextIO

from clevercsv import Detector

from foreword.corpus.columns import Columns, Message, is_header
from foreword.errors import ForewordError

MAX_CELL_CHARACTERS = 100_000_000

_SAMPLE_CHARACTERS = 200_000
_SAMPLE_ROWS = 2000
_TITLE_ROWS = 10
_BLANK = " \0\x1a"


def delimited_messages(text: TextIO, name: str, columns: Columns) -> Iterator[Message]:
    delimiter, rows = _rows(text, name)
    head = list(islice(rows, _SAMPLE_ROWS))
    if not head:
        return
    names, start = _header([row for _, row in head], columns)
    width = len(names)
    if start == len(head):
        return
    samples = [[row[at].strip() for _, row in head[start:] if at < len(row)] for at in range(width)]
    text_at, source_at = columns.find(names, samples, name)
    for number, row in chain(head[start:], rows):
        if width == 1:
            row = [delimiter.join(row)]
        elif len(row) == 1 or any(row[width:]):
            fault = f"{len(row)} cell{'s' * (len(row) > 1)} where {width} were expected"
            raise _refusal(name, number, fault, delimiter)
        if row != names:  # Files joined with `cat` repeat the header.
            row += [""] * (width - len(row))
            yield row[text_at].lstrip(" "), None if source_at is None else row[source_at]


def _rows(text: TextIO, name: str) -> tuple[str, Iterator[tuple[int, list[str]]]]:
    """The delimiter, and each row that is not blank with the number of its first line."""
    head = text.readlines(_SAMPLE_CHARACTERS)
    sample = "".join(head)[: 2 * _SAMPLE_CHARACTERS].replace("\0", "")
    dialect = Detector().detect(sample, delimiters=",;\t|")
    if dialect is None:
        raise ForewordError(f"{name} has no clear separator: save it as CSV, with quoted cells")
    delimiter = dialect.delimiter or ","
    # A CSV file may start to quote below the sample. Many TSV files never quote.
    quotes_are_text = delimiter == "\t" and '"' in sample and dialect.quotechar != '"'
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    reader = csv.reader(
        chain(head, text),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if quotes_are_text else csv.QUOTE_MINIMAL,
        escapechar="\\" if dialect.escapechar == "\\" and not quotes_are_text else None,
        skipinitialspace=delimiter != "\t" and f'{delimiter} "' in sample,
        strict=True,
    )

    def numbered() -> Iterator[tuple[int, list[str]]]:
        number = 1
        try:
            for row in reader:
                if "".join(row).strip(_BLANK):
                    yield number, row
                number = reader.line_num + 1
        except csv.Error as error:
            raise _refusal(name, number, str(error), delimiter) from error

    return delimiter, numbered()


def _header(rows: list[list[str]], columns: Columns) -> tuple[list[str], int]:
    """The columns' names, or else their numbers, and the first row below any titles and header."""
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        if columns.are_named_in(row):
            return row, at + 1
    width = max(multimode(map(len, rows)))
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        if width == 1 or any(row[1:]):  # A title fills only its first cell.
            if is_header(row, rows[at + 1 :]) and (width > 1 or len(row) == 1):
                return row, at + 1
            break
    return [str(n) for n in range(1, width + 1)], 0


def _refusal(name: str, number: int, fault: str, delimiter: str) -> ForewordError:
    return ForewordError(
        f"{name}, line {number}: {fault}; put quotes round any cell that holds {delimiter!r} and"
        " double the quotes inside it or, if each line is just a message, name the file .txt"
    )
