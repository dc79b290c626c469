"""Finding the column of a table that holds its messages."""

import re
from collections.abc import Sequence

from foreword.errors import ForewordError

_LETTER = re.compile(r"[^\W\d_]")
_TWO_WORDS = re.compile(r"[^\W\d_]\S{0,40}\s+\S{0,40}[^\W\d_]")
_CLOCK_TIME = re.compile(r"\d:\d\d")
_TIMESTAMP_LENGTH = 40


def choose_column(
    names: Sequence[str], samples: Sequence[Sequence[object]], wanted: str | None, file: str
) -> int:
    """The position of the column `wanted`, by name or number, or else of the only text column."""
    if wanted is not None:
        return named_column(names, wanted, "--column", file)
    texts = [[cell for cell in sample if isinstance(cell, str) and cell] for sample in samples]
    prose = [at for at, cells in enumerate(texts) if 3 * sum(map(_is_prose, cells)) > len(cells)]
    # With no prose in sight, a column that is empty so far may be the one.
    lettered = [at for at, cells in enumerate(texts) if any(map(_LETTER.search, cells))]
    empty = [at for at, sample in enumerate(samples) if names[at] and all(map(_is_blank, sample))]
    found = prose or lettered + empty
    if len(found) != 1:
        raise ForewordError(
            f"{file} has the columns {_listing(names)}: choose the text with --column"
        )
    return found[0]


def named_column(names: Sequence[str], wanted: str, option: str, file: str) -> int:
    """The position of the column that `option` gives by name or number."""
    if (position := find_name(names, wanted)) is not None:
        return position
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise ForewordError(f"{file} has no column {wanted!r}: give {option} one of {_listing(names)}")


def _listing(names: Sequence[str]) -> str:
    return ", ".join(" ".join(name.split())[:40] for name in names[:30])


def find_name(names: Sequence[str], wanted: str) -> int | None:
    """The position of a name, for which case and padding matter only if two are alike."""
    if wanted in names:
        return names.index(wanted)
    plain = [name.strip().casefold() for name in names]
    return plain.index(wanted.casefold()) if wanted.casefold() in plain else None


def _is_blank(cell: object) -> bool:
    return cell is None or cell == ""


def _is_prose(cell: str) -> bool:
    # `Mon Apr 06 22:19:45 PDT 2009` has words too.
    is_timestamp = len(cell) < _TIMESTAMP_LENGTH and _CLOCK_TIME.search(cell)
    return not is_timestamp and bool(_TWO_WORDS.search(cell))
