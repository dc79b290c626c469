"""The messages to replay."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from foreword.errors import ForewordError
from foreword.reading import name_of, read_lines

SAMPLES = Path(__file__).with_name("samples.txt")

# What editors and exports leave behind, and nobody typed.
_NOT_KEYS = str.maketrans({"\N{NO-BREAK SPACE}": " ", "\0": None})
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def read_messages(paths: Sequence[Path] = ()) -> list[str]:
    """A message for each line that is not blank. Without files, the sample sentences."""
    return [line.strip() for path in paths or [SAMPLES] for _, line in _filled_lines(path)]


def read_histories(paths: Sequence[Path]) -> list[list[str]]:
    """Each sender's messages in order, from lines of `sender<TAB>message`."""
    if not paths:
        raise ForewordError("Learning needs a file with lines of sender<TAB>message.")
    histories: dict[str, list[str]] = {}
    for path in paths:
        for number, line in _filled_lines(path):
            sender, *rest = map(_unquoted, line.split("\t"))
            if not (sender and rest) or any(rest[1:]):
                raise ForewordError(
                    f"{name_of(path)}, line {number}: expected a sender, a tab and a message, "
                    "and no other column."
                )
            if rest[0] and (sender.lower(), rest[0].lower()) != ("sender", "message"):
                histories.setdefault(sender, []).append(rest[0])
    if not any(len(history) > 1 for history in histories.values()):
        raise ForewordError(
            f"No sender in {name_of(paths[0])} has two messages, so nothing could be learned. "
            "The sender goes in the first column."
        )
    return list(histories.values())


def _unquoted(cell: str) -> str:
    """Undoes a spreadsheet's quoting. A CSV reader would also trip on a message's own quotes."""
    quoted = _QUOTED.fullmatch(cell.strip())
    return (quoted[1].replace('""', '"') if quoted else cell).strip()


def _filled_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Numbered lines, composed so that an accented letter is one key however it was saved."""
    empty = True
    for number, line in enumerate(read_lines(path), 1):
        if (line := line.translate(_NOT_KEYS)).strip():
            empty = False
            yield number, unicodedata.normalize("NFC", line)
    if empty:
        raise ForewordError(f"{name_of(path)} holds no messages.")
