"""The messages of a source."""

from collections.abc import Callable, Iterator

import polars as pl

from foreword_loader.blocks import line_blocks
from foreword_loader.corpus.sources import Source, open_streams


def read_lines(
    source: Source,
    *,
    block_bytes: int = 16_000_000,
    advance: Callable[[int], None] | None = None,
) -> Iterator[pl.Series]:
    """Series of about `block_bytes` of lines, with no nulls and no line ends. Lines may be empty.

    `advance` is told of the bytes taken from the disk, which add up to `source.size`.
    """
    for name, stream in open_streams(source, advance):
        yield from line_blocks(stream, name, block_bytes)
