"""The messages of a source, whether it is plain text or a table."""

import io
import re
from collections.abc import Callable, Iterator
from typing import TextIO

import polars as pl

from foreword.errors import ForewordError
from foreword.reading import as_text, peek_text
from foreword_loader.blocks import line_blocks
from foreword_loader.corpus.columns import choose_column, find_name
from foreword_loader.corpus.delimited import delimited_cells
from foreword_loader.corpus.json_lines import json_cells
from foreword_loader.corpus.sources import Source, open_streams
from foreword_loader.parquet import is_parquet, scan_parquet
from foreword_loader.paths import format_suffix

_CellReader = Callable[[TextIO, str, str | None], Iterator[str]]

_CELL_READERS: dict[str, _CellReader] = {
    ".csv": delimited_cells,
    ".tsv": delimited_cells,
    ".json": json_cells,
    ".jsonl": json_cells,
    ".ndjson": json_cells,
}
_SAMPLE_ROWS = 1000


def read_lines(
    source: Source,
    *,
    block_bytes: int = 16_000_000,
    advance: Callable[[int], None] | None = None,
) -> Iterator[pl.Series]:
    """Series of about `block_bytes` of lines, with no nulls and no line ends. Lines may be empty.

    `advance` is told of the bytes taken from the disk, which add up to `source.size`.
    """
    meter = _Meter(source.size or 0, advance)
    for name, stream in open_streams(source, meter.advance):
        if is_parquet(stream):
            yield from _parquet_lines(stream, name, source.column, block_bytes, meter)
        elif read_cells := _cell_reader(stream, name, source):
            yield from _in_blocks(
                read_cells(as_text(stream, name), name, source.column), block_bytes
            )
        else:
            yield from line_blocks(stream, name, block_bytes)
    meter.reach(1)


class _Meter:
    """Progress through a source, told in bytes or, where Polars does the reading, as a share."""

    def __init__(self, size: int, report: Callable[[int], None] | None):
        self._size, self._report, self._done = size, report, 0

    def advance(self, count: int) -> None:
        self._done += count
        if self._report and count:
            self._report(count)

    def reach(self, share: float) -> None:
        self.advance(max(int(share * self._size) - self._done, 0))


def _cell_reader(stream: io.BufferedReader, name: str, source: Source) -> _CellReader | None:
    """None for plain text. A table needs a telling suffix, or to be asked for by `column`."""
    if reader := _CELL_READERS.get(format_suffix(name)):
        return reader
    if source.column is None:
        return None
    first_line = re.split("[\r\n]", peek_text(stream).lstrip(), maxsplit=1)[0]
    if re.match(r'\{\s*"', first_line):
        return json_cells
    has_column = find_name(re.split('[\t,;|"]', first_line), source.column) is not None
    return delimited_cells if has_column or source.size is None else None


def _in_blocks(cells: Iterator[str], block_bytes: int) -> Iterator[pl.Series]:
    block: list[str] = []
    size = 0
    for cell in cells:
        block.append(cell)
        size += len(cell) + 1
        if size >= block_bytes:
            yield _lines_of(pl.Series(block))
            block, size = [], 0
    if block:
        yield _lines_of(pl.Series(block))


def _lines_of(cells: pl.Series) -> pl.Series:
    """A cell of several lines gives several messages, as it would in a text file."""
    cells = cells.drop_nulls().rename("line")
    if cells.str.contains("[\r\n]").any():
        cells = cells.str.extract_all("[^\r\n]+").explode().drop_nulls()
    return cells.filter(cells != "")


def _parquet_lines(
    stream: io.BufferedReader, name: str, column: str | None, block_bytes: int, meter: _Meter
) -> Iterator[pl.Series]:
    with scan_parquet(stream, name) as table:
        head = table.head(_SAMPLE_ROWS).collect()
        if head.is_empty():
            return
        sample = head[:, choose_column(head.columns, [c.to_list() for c in head], column, name)]
        text = pl.nth(head.get_column_index(sample.name))
        if sample.dtype == pl.List(pl.String):
            text = text.list.join("\n")
        elif sample.dtype not in (pl.String, pl.Binary, pl.Categorical, pl.Enum):
            raise ForewordError(
                f"{name}: the column {sample.name!r} holds {sample.dtype}, not text"
            )
        rows, done = table.select(pl.len()).collect().item(), 0
        rows_per_block = max(block_bytes * len(head) // max(int(sample.estimated_size()), 1), 1)
        cells = table.select(text.cast(pl.String))
        for block in cells.collect_batches(chunk_size=min(rows_per_block, rows)):
            done += len(block)
            meter.reach(done / rows)
            yield _lines_of(block.to_series())
