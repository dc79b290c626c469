"""Opening text files as people save them: xopen undoes compression, chardet names the encoding."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

import chardet
from xopen import xopen

from foreword.errors import ForewordError

STDIN = "-"

_SAMPLE_BYTES = 4_000_000
_HEAD_BYTES = 65_536
_LEAST_CONFIDENCE = 0.001  # One accented word scores more, and Cyrillic read as Latin less.
# With more code pages to choose from, chardet takes a short Western file for one of them.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """Opens a file, or standard input for `-`. Every line end reads as a line feed."""
    with open_bytes(path) as stream, as_text(stream, name_of(path)) as text:
        yield text


def read_lines(path: str | Path) -> Iterator[str]:
    """The lines of a file, without their ends. Only LF, CRLF and CR end a line."""
    with open_text(path) as text:
        for line in text:
            yield line.removesuffix("\n")


def name_of(path: str | Path) -> str:
    """What messages call a path."""
    return "standard input" if str(path) == STDIN else str(path)


@contextmanager
def open_bytes(
    path: str | Path, advance: Callable[[int], None] | None = None
) -> Iterator[io.BufferedReader]:
    """The decompressed bytes of a file. `advance` is told of the bytes taken from the disk."""
    with ExitStack() as stack:
        file = (
            sys.stdin.buffer if str(path) == STDIN else stack.enter_context(Path(path).open("rb"))
        )
        yield stack.enter_context(decompressed(file, name_of(path), advance))


@contextmanager
def decompressed(
    file: IO[bytes], name: str, advance: Callable[[int], None] | None = None
) -> Iterator[io.BufferedReader]:
    """Undoes gzip, xz, bzip2 or Zstandard, whichever the content shows."""
    with xopen(io.BufferedReader(_CountedReader(file, name, advance)), "rb", threads=0) as stream:
        yield io.BufferedReader(_CountedReader(stream, name), _SAMPLE_BYTES)


def encoding_of(stream: io.BufferedReader, name: str) -> str:
    """The encoding of a newly opened stream. Nothing is consumed."""
    found = chardet.detect(
        stream.peek(),
        max_bytes=_SAMPLE_BYTES,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )
    if found["encoding"] in (None, "cp1252") and _is_mostly_utf8(stream.peek()):
        return "utf-8"  # So its stray bytes are refused, with their place.
    if not found["encoding"] or found["confidence"] < _LEAST_CONFIDENCE:
        raise ForewordError(
            f"{name} is not a text file in UTF-8, UTF-16 or Windows-1252: save it as UTF-8 text"
        )
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]


def _is_mostly_utf8(sample: bytes) -> bool:
    text = sample.decode(errors="replace")
    return 0 < 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore"))


def peek_text(stream: io.BufferedReader, name: str) -> str:
    """The start of a newly opened stream, to tell its format by. Nothing is consumed."""
    head = io.BytesIO(stream.peek()[:_HEAD_BYTES])
    return io.TextIOWrapper(head, encoding_of(stream, name), errors="ignore").read()


@contextmanager
def as_text(stream: io.BufferedReader, name: str) -> Iterator[TextIO]:
    """Decodes a newly opened stream as `open_text` does."""
    with naming_bad_bytes(name), io.TextIOWrapper(stream, encoding_of(stream, name)) as text:
        yield text


@contextmanager
def naming_bad_bytes(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        place = error.object[max(error.start - 30, 0) : error.end]
        raise ForewordError(
            f"{name} has a stray byte, or changes its encoding at {place!r}: "
            "save all of it as UTF-8, with iconv say"
        ) from error


class _CountedReader(io.RawIOBase):
    """Counts the bytes read from a stream, and names the file when they cannot be had."""

    def __init__(self, stream: Any, name: str, advance: Callable[[int], None] | None = None):
        self._stream, self._name, self._advance = stream, name, advance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count: int = self._stream.readinto(buffer)
        except ForewordError, MemoryError:
            raise
        except Exception as error:  # The decompressors' errors share no narrower base.
            raise ForewordError(f"{self._name} is damaged or cut short ({error})") from error
        if self._advance:
            self._advance(count)
        return count
