"""The messages to replay."""

import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from foreword.errors import ForewordError
from foreword.reading import name_of, read_lines

SAMPLES = Path(__file__).with_name("samples.txt")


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
            sender, tab, message = (part.strip(" ") for part in line.partition("\t"))
            if not (sender and tab):
                raise ForewordError(
                    f"{name_of(path)}, line {number}: expected a sender, a tab and a message."
                )
            message = message.strip()
            if message and (sender.lower(), message.lower()) != ("sender", "message"):
                histories.setdefault(sender.strip(), []).append(message)
    if not histories:
        raise ForewordError(f"{name_of(paths[0])} holds no messages.")
    return list(histories.values())


def _filled_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Numbered lines, composed so that an accented letter is one key however it was saved."""
    empty = True
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            empty = False
            yield number, unicodedata.normalize("NFC", line)
    if empty:
        raise ForewordError(f"{name_of(path)} holds no messages.")
