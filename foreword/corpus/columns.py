"""Finding the columns of a table that hold its messages and their sources."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from foreword.errors import ForewordError

type Message = tuple[str, str | None]  # Its text, and its source if the file has any.

# Column names, as `_plain` leaves them.
_TEXT_NAME = regex.compile(
    r"(\w+ )?(text|message|msg|body|content|reply|comment|tweet|sentence|utterance|sms)s?"
)
_SENDER_NAME = regex.compile(
    r"(sender|from|author|user|speaker|writer|participant|person|agent|customer)( ?(name|id))?|name"
)
_PERSONAL_NAME = regex.compile(r".*(name|address|e ?mail)|to|recipient|client|contact|company")

_LETTER = regex.compile(r"\p{L}")
# Three words, of which a later one has no capital: names and addresses are not written so.
_SENTENCE = regex.compile(r"\S\s+\S{1,40}\s+[\p{Ll}\p{Lo}]|\S\s+[\p{Ll}\p{Lo}]\S{0,40}\s+\S")
_TIMESTAMP = regex.compile(r"(?=.*\d:\d\d).{0,40}")
_LABEL = regex.compile(r"(?:[^\W\d]|#)[\w.:#()/%-]*(?: [\w#()/%-]+){0,2}(?<!\.)|")


@dataclass(frozen=True)
class Columns:
    """The columns that a user chose, each by its name or its position from 1."""

    text: str | None = None
    source: str | None = None
    needs_source: bool = False
    """Whether to look for a column of senders if `source` names none."""

    def are_named_in(self, row: Sequence[str]) -> bool:
        wanted = (name for name in (self.text, self.source) if name and not name.isdecimal())
        return any(_find_name(row, name) is not None for name in wanted)

    def find(
        self, names: Sequence[str], samples: Sequence[Sequence[object]], file: str
    ) -> tuple[int, int | None]:
        """The positions of the text and of the source, given some cells of each column."""
        columns = [_Column(*column) for column in zip(names, samples, strict=True)]
        text = _position(names, self.text, "--column", file)
        source = _position(names, self.source, "--source-column", file)
        if source is None and self.needs_source:
            source = _only(_senders(columns, text), names, "the sender with --source-column", file)
        if text is None:
            text = _only(_texts(columns, source), names, "the text with --column", file)
        return text, source


def is_header(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a table's first row reads as names."""
    cells = [cell.strip() for cell in row]
    if not all(map(_LABEL.fullmatch, cells)):
        return False
    if any(map(names_text, cells)):
        return True
    # A cell that recurs in its column, as a sender does, is a value and not a name.
    recurs = any(
        cell and cell == other_cell
        for other in below
        if other != row
        for cell, other_cell in zip(row, other, strict=False)
    )
    return not recurs and any(cell and " " not in cell for cell in cells)


def names_text(name: str) -> bool:
    """Whether a column's name says that it holds messages."""
    return bool(_TEXT_NAME.fullmatch(_plain(name)))


def is_sentence(cell: str) -> bool:
    return bool(_SENTENCE.search(cell))


class _Column:
    def __init__(self, name: str, sample: Sequence[object]) -> None:
        filled = [cell for cell in sample if cell is not None and cell != ""]
        texts = [cell for cell in filled if isinstance(cell, str)]
        has_words = any(_LETTER.search(text) and not _TIMESTAMP.fullmatch(text) for text in texts)
        # A column that is empty so far may fill further down.
        self.may_be_text = has_words or (bool(name) and not filled)
        self.is_text = 3 * sum(map(is_sentence, texts)) > len(texts) or (
            self.may_be_text and names_text(name)
        )
        self.names_sender = bool(_SENDER_NAME.fullmatch(_plain(name)))
        self.is_personal = self.names_sender or bool(_PERSONAL_NAME.fullmatch(_plain(name)))
        self.repeats = len(filled) - len(set(map(str, filled)))


def _texts(columns: Sequence[_Column], source: int | None) -> list[int]:
    others = {at: column for at, column in enumerate(columns) if at != source}
    if len(others) == 1:
        return list(others)
    eligible = {at: column for at, column in others.items() if not column.is_personal}
    return [at for at, column in eligible.items() if column.is_text] or [
        at for at, column in eligible.items() if column.may_be_text
    ]


def _senders(columns: Sequence[_Column], text: int | None) -> list[int]:
    others = {at: column for at, column in enumerate(columns) if at != text and not column.is_text}
    if named := [at for at, column in others.items() if column.names_sender]:
        return named
    if len(columns) == 2 and others:
        return [max(others, key=lambda at: others[at].repeats)]
    return [at for at, column in others.items() if column.repeats]


def _only(found: list[int], names: Sequence[str], choice: str, file: str) -> int:
    if len(found) != 1:
        raise ForewordError(f"{file} has the columns {_listing(names)}: choose {choice}")
    return found[0]


def _position(names: Sequence[str], wanted: str | None, option: str, file: str) -> int | None:
    if wanted is None:
        return None
    if (position := _find_name(names, wanted)) is not None:
        return position
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise ForewordError(f"{file} has no column {wanted!r}: give {option} one of {_listing(names)}")


def _find_name(names: Sequence[str], wanted: str) -> int | None:
    """The position of a name, for which case and padding matter only if two are alike."""
    if wanted in names:
        return names.index(wanted)
    folded = [name.strip().casefold() for name in names]
    return folded.index(wanted.casefold()) if wanted.casefold() in folded else None


def _plain(name: str) -> str:
    """`post.fullText` and `Post full_text` are both `full text`: the last two words."""
    words = regex.findall(r"\p{Lu}+(?!\p{Ll})|\p{L}\p{Ll}*", name.rpartition(".")[2])
    return " ".join(words[-2:]).lower()


def _listing(names: Sequence[str]) -> str:
    return ", ".join(" ".join(name.split())[:40] for name in names[:30])
