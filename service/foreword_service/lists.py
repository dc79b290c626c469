"""An operator's lists: words to block or allow, shorthand, and tokens."""

import csv
import re
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path

from foreword.errors import ForewordError
from foreword.reading import read_lines
from foreword.text import MAX_WORD_LENGTH

Row = tuple[int, list[str]]  # A line's number and its cells.

_CONTROL = re.compile(r"[\0-\x08\x0e-\x1f]")
_SEPARATOR = re.compile(r"\s*[,;\t]\s*")
# Words with spaces between them, where a comma is only punctuation.
_PROSE = re.compile(r'[^\s,;"]+ +[^\s,;](?:[^,;\t]|[,;] )*')
# `omw = on my way`, and the like with an arrow, a colon or a dash.
_DEFINITION = re.compile(
    r'([^\s,;"=]+?)(?:\s*(?:=>|->|→|=|\|)(?:\s+|(?=["\w]))|\s*:\s+|\s+[-–—]\s+)"?(.+?)"?[,;]*'
)
_SHORT_HEADER = re.compile(r"short(hand|cut|[ _]?form)?|abbreviation", re.IGNORECASE)
_FULL_HEADER = re.compile(r"(full|long)([ _]?form)?|expansion|meaning|phrase", re.IGNORECASE)


def read_words(paths: Iterable[Path]) -> list[str]:
    words = []
    for path in paths:
        for number, cells in _rows(path):
            if len(cells) > 1 or " " in cells[0] or len(cells[0]) > MAX_WORD_LENGTH:
                raise ForewordError(
                    f"{path}, line {number}: put one word on each line, or join a phrase with -."
                )
            words.append(cells[0])
    return words


def read_shorthand(paths: Iterable[Path]) -> dict[str, str]:
    table = {}
    for path in paths:
        for number, cells in _below_header(path, list(_rows(path))):
            pair = cells[0].split(maxsplit=1) if len(cells) == 1 else cells
            if len(pair) != 2 or len(pair[0].split()) > 1:
                raise ForewordError(
                    f"{path}, line {number}: write one short form, then =, a space, a comma or a "
                    "tab, then its full form, in quotes if that has a comma."
                )
            table[pair[0]] = pair[1]
    return table


def _below_header(path: Path, rows: list[Row]) -> list[Row]:
    """The rows of pairs. A header may put the two forms in any columns."""
    if not rows:
        return rows
    number, first = rows[0]
    if len(first) == 1 and first[0][0].isupper() and len(rows[-1][1]) > 1:
        raise ForewordError(f"{path}, line {number}: put # before a title, or a comma in a pair.")
    shorts, fulls = (
        [at for at, name in enumerate(first) if pattern.fullmatch(name)]
        for pattern in (_SHORT_HEADER, _FULL_HEADER)
    )
    if shorts and fulls:
        pair = itemgetter(shorts[0], fulls[0])
        return [
            (at, [*pair(cells)] if len(cells) == len(first) else cells) for at, cells in rows[1:]
        ]
    return rows[1:] if 0 in shorts else rows


def read_tokens(paths: Iterable[Path]) -> list[str]:
    tokens = []
    for path in paths:
        if not (found := [line for _, line in _lines(path)]):
            raise ForewordError(f"{path} holds no token.")
        tokens += found
    return tokens


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_lines(path), 1):
        if _CONTROL.search(line):
            raise ForewordError(f"{path}, line {number}: remove its control characters.")
        if (line := line.strip()) and not line.startswith("#"):
            yield number, line


def _rows(path: Path) -> Iterator[Row]:
    """The filled cells of each line, as a spreadsheet may have saved them."""
    for number, line in _lines(path):
        if definition := _DEFINITION.fullmatch(" ".join(line.split())):
            yield number, list(definition.groups())
            continue
        separator = not _PROSE.fullmatch(line) and _SEPARATOR.search(line)
        delimiter = (separator and separator[0].strip()) or "\t"
        try:
            row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise ForewordError(f"{path}, line {number}: {error}.") from error
        cells = [" ".join(cell.split()) for cell in row if cell.strip()]
        if cells and cells != ["sep="]:  # Excel's hint.
            yield number, cells
