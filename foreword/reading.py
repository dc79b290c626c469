"""Reading text files as people really save them: compressed, in several encodings, or piped."""

import codecs
import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

from xopen import xopen

from foreword.errors import ForewordError

STDIN = "-"
LONG_LINE_BYTES = 1_000_000

_PEEK_BYTES = 65_536
_HEAD_BYTES = 4096
_BINARY_SIGNATURE = re.compile(
    rb"%PDF-\d|PK\x03\x04|\x89PNG|\xff\xd8\xff|GIF8[79]a|\xd0\xcf\x11\xe0|\{\\rtf|SQLite format 3\0"
)
# NUL, Ctrl-Z and Escape are missing here because real corpora have them.
_BINARY_BYTE = re.compile(rb"[\x01-\x08\x0e-\x19]")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class NotTextError(ForewordError):
    """A file holds something other than text."""


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """Opens a file, or standard input for `-`. Every line end reads as a line feed."""
    with open_bytes(path) as stream:
        yield as_text(stream, name_of(path))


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
    with xopen(io.BufferedReader(_Checked(file, name, advance)), "rb", threads=0) as stream:
        yield io.BufferedReader(_Checked(stream, name), _PEEK_BYTES)


def peek_text(stream: io.BufferedReader) -> str:
    """Roughly the start of a newly opened stream, to tell its format by. Nothing is consumed."""
    head = stream.peek(_PEEK_BYTES)
    return head.decode(_wide_encoding(head[:_HEAD_BYTES]) or "utf-8-sig", errors="replace")


def as_text(stream: io.BufferedReader, name: str) -> TextIO:
    """Decodes an open stream as `open_text` does."""
    blocks = (decode(block, name).encode() for block in read_blocks(stream, name, LONG_LINE_BYTES))
    return io.TextIOWrapper(io.BufferedReader(_Joined(blocks)), encoding="utf-8")


def read_blocks(stream: io.BufferedReader, name: str, block_bytes: int) -> Iterator[bytes]:
    """Blocks of whole lines for `decode`; most are valid UTF-8 already.

    A line longer than `LONG_LINE_BYTES` may be cut, after white space if it has any.
    """
    stream = _narrowed(stream, name)
    rest = b""
    while chunk := stream.read(block_bytes):
        tail = stream.readline(LONG_LINE_BYTES)
        block, rest = b"".join((rest, chunk, tail)), b""
        if not stream.peek(1):
            block = block.removesuffix(b"\x1a")  # The end-of-file mark of DOS.
        elif not block.endswith(b"\n"):
            cut = _last_break(block)
            block, rest = block[:cut], block[cut:]
        if block:
            yield block


def decode(block: bytes, name: str) -> str:
    """Reads UTF-8, and as Windows-1252 the bytes that are not."""
    try:
        return block.decode()
    except UnicodeDecodeError:
        valid = block.decode(errors="ignore")
    stray_bytes = len(block) - len(valid.encode())
    if stray_bytes > max(len(block) // 3, 20):
        raise NotTextError(
            f"{name} is not in UTF-8, UTF-16 or Windows-1252: save it as UTF-8, with iconv say"
        )
    # Some Windows-1252 pairs, such as ß“, happen to be valid UTF-8: a few of them prove nothing.
    if len(block) - stray_bytes - len(valid) < stray_bytes / 4:
        return block.decode("cp1252", errors="replace")
    return re.sub("[\udc80-\udcff]+", _as_windows_1252, block.decode(errors="surrogateescape"))


def _as_windows_1252(escaped: re.Match[str]) -> str:
    return escaped[0].encode(errors="surrogateescape").decode("cp1252", errors="replace")


def _narrowed(stream: io.BufferedReader, name: str) -> io.BufferedReader:
    """The stream past its byte order mark, with UTF-16 and UTF-32 turned into UTF-8."""
    head = stream.peek(_HEAD_BYTES)[:_HEAD_BYTES]
    if encoding := _wide_encoding(head):
        text = io.TextIOWrapper(stream, encoding, errors="replace", newline="")
        return io.BufferedReader(_Joined(iter(lambda: text.read(LONG_LINE_BYTES).encode(), b"")))
    if _BINARY_SIGNATURE.match(head) or len(_BINARY_BYTE.findall(head)) > max(len(head) // 25, 8):
        raise NotTextError(f"{name} is not a text file: save or export it as plain text")
    if head.startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    return stream


def _wide_encoding(head: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows by the zero high bytes of spaces and Latin letters.
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 16, 10 * min(even, odd), 2):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _last_break(block: bytes) -> int:
    """Where to cut a block that ends in mid-line. The last byte stays: it may be half a CRLF."""
    last = len(block) - 1
    for space in (b"\r", b" ", b"\t"):
        if (found := block.rfind(space, len(block) - LONG_LINE_BYTES, last)) >= 0:
            return found + 1
    # Never inside a character: UTF-8's continuation bytes are 10xxxxxx.
    return next((at for at in range(last, last - 4, -1) if block[at] >> 6 != 0b10), last)


class _Checked(io.RawIOBase):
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


class _Joined(io.RawIOBase):
    """A stream of the bytes of some non-empty blocks."""

    def __init__(self, blocks: Iterator[bytes]):
        self._blocks, self._block = blocks, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._block.readinto(buffer):
            return count
        self._block = io.BytesIO(next(self._blocks, b""))
        return self._block.readinto(buffer)
