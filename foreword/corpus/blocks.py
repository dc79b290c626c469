"""The lines of a text stream, in blocks that Polars can work on."""

import io
from collections.abc import Iterator
from functools import partial

import polars as pl

from foreword.errors import ForewordError
from foreword.reading import as_text, encoding_of, naming_bad_bytes

LONG_LINE_BYTES = 1_000_000
"""A longer line may be cut, after white space if it has any."""

_TABLE_BLOCK_BYTES = 4_000_000


def line_blocks(stream: io.BufferedReader, name: str, block_bytes: int) -> Iterator[pl.Series]:
    """Every line, empty ones too, in series of about `block_bytes`."""
    for block in _whole_lines(_utf8_chunks(stream, name, block_bytes)):
        lines = _split(block, name)
        if b"\r" in block and lines.str.contains("\r", literal=True).any():
            lines = _split(block.replace(b"\r\n", b"\n").replace(b"\r", b"\n"), name)
        yield lines


def numbered_blocks(stream: io.BufferedReader, name: str) -> Iterator[pl.DataFrame]:
    """The `line` and `number` of every line that is not blank, for readers that name lines."""
    first = 1
    for lines in line_blocks(stream, name, _TABLE_BLOCK_BYTES):
        block = lines.to_frame().with_columns(
            number=pl.int_range(first, first + len(lines), dtype=pl.Int64)
        )
        first += len(lines)
        filled = pl.col("line").str.strip_chars(" \t\0\x1a") != ""
        yield block.filter(filled).select("number", "line")


def refuse_any(rows: pl.DataFrame, faulty: pl.Expr, name: str, fault: str) -> None:
    """Raises for the first faulty row. `fault` may quote its columns, as in `{count!r}`."""
    if found := rows.filter(faulty).head(1).to_dicts():
        row = {key: cell[:60] if isinstance(cell, str) else cell for key, cell in found[0].items()}
        unit = "line" if "line" in row else "row"
        raise ForewordError(f"{name}, {unit} {row['number']}: {fault.format_map(row)}")


def _utf8_chunks(stream: io.BufferedReader, name: str, size: int) -> Iterator[bytes]:
    """UTF-8 is passed on undecoded: Polars checks and splits it without the GIL."""
    if encoding_of(stream, name) == "utf-8":
        yield from iter(partial(stream.read, size), b"")
    else:
        with as_text(stream, name) as text:
            yield from map(str.encode, iter(partial(text.read, size), ""))


def _whole_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        if cut := chunk.rfind(b"\n") + 1:
            yield b"".join((rest, memoryview(chunk)[:cut]))
            rest = chunk[cut:]
        elif len(rest := rest + chunk) > LONG_LINE_BYTES:
            cut = _last_break(rest)
            yield rest[:cut]
            rest = rest[cut:]
    if rest := rest.removesuffix(b"\x1a"):  # The end-of-file mark of DOS.
        yield rest


def _last_break(block: bytes) -> int:
    """Where to cut a block that ends in mid-line. The last byte stays: it may be half a CRLF."""
    last = len(block) - 1
    for space in (b"\r", b" ", b"\t"):
        if (found := block.rfind(space, len(block) - LONG_LINE_BYTES, last)) >= 0:
            return found + 1
    # Never inside a character: UTF-8's continuation bytes are 10xxxxxx.
    return next((at for at in range(last, last - 4, -1) if block[at] >> 6 != 0b10), last)


def _split(block: bytes, name: str) -> pl.Series:
    # Polars would try to decompress a block that starts like zlib, gzip or Zstandard data.
    if block.startswith((b"x", b"\x1f", b"(\xb5")):
        return _split(b"\n" + block, name)[1:]
    try:
        return pl.read_lines(block, name="line").to_series()
    except pl.exceptions.ComputeError:
        with naming_bad_bytes(name):
            block.decode()  # Unlike Polars, Python says where.
        raise
