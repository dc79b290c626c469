"""The lines of a text stream, in blocks that Polars can work on."""

import io
from collections.abc import Iterator

import polars as pl

from foreword.errors import ForewordError
from foreword.reading import decode, read_blocks

_TABLE_BLOCK_BYTES = 16_000_000


def line_blocks(stream: io.BufferedReader, name: str, block_bytes: int) -> Iterator[pl.Series]:
    """Every line, empty ones too, in series of about `block_bytes`."""
    for block in read_blocks(stream, name, block_bytes):
        # Polars checks and splits clean UTF-8 without the GIL. The rest is mended first.
        try:
            lines = _split(block)
            clean = b"\r" not in block or not lines.str.contains("\r", literal=True).any()
        except pl.exceptions.ComputeError:
            clean = False
        if not clean:
            lines = _split(
                decode(block, name).encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            )
        yield lines


def numbered_blocks(stream: io.BufferedReader, name: str) -> Iterator[pl.DataFrame]:
    """The `line` and `number` of every line that is not blank, for readers that name lines."""
    first = 1
    for lines in line_blocks(stream, name, _TABLE_BLOCK_BYTES):
        block = lines.to_frame().with_row_index("number", first)
        first += len(lines)
        yield block.filter(pl.col("line").str.strip_chars(" \t\0\x1a") != "")


def refuse_any(rows: pl.DataFrame, faulty: pl.Expr, name: str, fault: str) -> None:
    """Raises for the first faulty row. `fault` may quote its columns, as in `{count!r}`."""
    if found := rows.filter(faulty).head(1).to_dicts():
        row = {key: cell[:60] if isinstance(cell, str) else cell for key, cell in found[0].items()}
        unit = "line" if "line" in row else "row"
        raise ForewordError(f"{name}, {unit} {row['number']}: {fault.format_map(row)}")


def _split(block: bytes) -> pl.Series:
    # Polars would take a block that starts like zlib, gzip or Zstandard data for just that.
    if block.startswith((b"x", b"\x1f", b"(\xb5")):
        return _split(b"\n" + block)[1:]
    return pl.read_lines(block, name="line").to_series()
