"""The lines of a text stream, in blocks that Polars can work on."""

import io
from collections.abc import Iterator

import polars as pl

from foreword.reading import decode, read_blocks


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


def _split(block: bytes) -> pl.Series:
    return pl.read_lines(block, name="line").to_series()
