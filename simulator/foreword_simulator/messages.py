"""The messages to replay, from any file that `build` reads."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from foreword import corpus
from foreword.errors import ForewordError
from foreword.reading import name_of

SAMPLES = Path(__file__).with_name("samples.txt")

# What editors and exports leave behind, and nobody typed.
_NOT_KEYS = str.maketrans({"\N{NO-BREAK SPACE}": " ", "\0": None})


def read_messages(paths: Sequence[Path] = (), column: str | None = None) -> list[str]:
    """A message for each line that is not blank. Without files, the sample sentences."""
    columns = corpus.Columns(column)
    return [text for path in paths or [SAMPLES] for text, _ in _messages(path, columns)]


def read_histories(
    paths: Sequence[Path], column: str | None = None, source_column: str | None = None
) -> list[list[str]]:
    """Each sender's messages in order, from tables or chats."""
    if not paths:
        raise ForewordError("Learning needs a table of senders and their messages, or a chat.")
    columns = corpus.Columns(column, source_column, needs_source=True)
    histories: dict[str, list[str]] = {}
    for path in paths:
        for text, sender in _messages(path, columns):
            if not sender:
                raise ForewordError(f"{name_of(path)} gives no sender for {text[:40]!r}.")
            histories.setdefault(sender, []).append(text)
    if not any(len(history) > 1 for history in histories.values()):
        raise ForewordError(
            f"No sender in {name_of(paths[0])} has two messages, so nothing could be learned. "
            "Name the senders' column with --source-column."
        )
    return list(histories.values())


def _messages(path: Path, columns: corpus.Columns) -> Iterator[tuple[str, str | None]]:
    """Composed, so that an accented letter is one key however it was saved."""
    empty = True
    for file in corpus.find_files([str(path)]):
        for block in corpus.read_messages(replace(file, columns=columns)):
            for line, source in block.iter_rows():
                if text := line.translate(_NOT_KEYS).strip():
                    empty = False
                    yield unicodedata.normalize("NFC", text), source
    if empty:
        raise ForewordError(f"{name_of(path)} holds no messages.")
