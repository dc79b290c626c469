"""The messages of a source, whether it is plain text or a table."""

import io
import re
from collections.abc import Callable, Iterator
from typing import TextIO

import polars as pl

from foreword.corpus.blocks import line_blocks
from foreword.corpus.columns import choose_column, find_name, named_column
from foreword.corpus.delimited import delimited_cells
from foreword.corpus.files import CorpusFile, open_streams
from foreword.corpus.json_lines import json_cells
from foreword.corpus.parquet import is_parquet, scan_parquet
from foreword.corpus.paths import format_suffix
from foreword.errors import ForewordError
from foreword.reading import as_text, peek_text

_CellReader = Callable[[TextIO, str, str | None, str | None], Iterator[tuple[str, str | None]]]

_CELL_READERS: dict[str, _CellReader] = {
    ".csv": delimited_cells,
    ".tsv": delimited_cells,
    ".json": json_cells,
    ".jsonl": json_cells,
    ".ndjson": json_cells,
}
_SAMPLE_ROWS = 1000
_SCHEMA = {"line": pl.String, "source": pl.String}


def read_messages(
    source: CorpusFile,
    *,
    block_bytes: int = 16_000_000,
    advance: Callable[[int], None] | None = None,
) -> Iterator[pl.DataFrame]:
    """Blocks of about `block_bytes`: each message's `line`, and its `source` if the file has any.

    `advance` is told of the bytes taken from the disk, which add up to `source.size`.
    """
    meter = _Meter(source.size or 0, advance)
    for name, stream in open_streams(source, meter.advance):
        if is_parquet(stream):
            yield from _parquet_lines(stream, name, source, block_bytes, meter)
        elif read_cells := _cell_reader(stream, name, source):
            yield from _in_blocks(
                read_cells(as_text(stream, name), name, source.column, source.source_column),
                block_bytes,
            )
        else:
            for lines in line_blocks(stream, name, block_bytes):
                yield lines.to_frame().with_columns(source=pl.lit(None, pl.String))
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


def _cell_reader(stream: io.BufferedReader, name: str, source: CorpusFile) -> _CellReader | None:
    """None for plain text. A table needs a telling suffix, or to be asked for by `column`."""
    if reader := _CELL_READERS.get(format_suffix(name)):
        return reader
    if (column := source.column or source.source_column) is None:
        return None
    first_line = re.split("[\r\n]", peek_text(stream).lstrip(), maxsplit=1)[0]
    if re.match(r'\{\s*"', first_line):
        return json_cells
    has_column = find_name(re.split('[\t,;|"]', first_line), column) is not None
    return delimited_cells if has_column or source.size is None else None


def _in_blocks(rows: Iterator[tuple[str, str | None]], block_bytes: int) -> Iterator[pl.DataFrame]:
    block: list[tuple[str, str | None]] = []
    size = 0
    for row in rows:
        block.append(row)
        size += len(row[0]) + 1
        if size >= block_bytes:
            yield _messages_of(pl.DataFrame(block, _SCHEMA, orient="row"))
            block, size = [], 0
    if block:
        yield _messages_of(pl.DataFrame(block, _SCHEMA, orient="row"))


def _messages_of(rows: pl.DataFrame) -> pl.DataFrame:
    """A cell of several lines gives several messages, as it would in a text file."""
    line = pl.col("line")
    if rows["line"].str.contains("[\r\n]").any():
        rows = rows.with_columns(line.str.extract_all("[^\r\n]+")).explode("line")
    return rows.filter(line != "").with_columns(
        pl.col("source").str.strip_chars().str.to_lowercase()
    )


def _parquet_lines(
    stream: io.BufferedReader, name: str, file: CorpusFile, block_bytes: int, meter: _Meter
) -> Iterator[pl.DataFrame]:
    with scan_parquet(stream, name) as table:
        head = table.head(_SAMPLE_ROWS).collect()
        if head.is_empty():
            return
        sample = head[
            :, choose_column(head.columns, [c.to_list() for c in head], file.column, name)
        ]
        text = pl.nth(head.get_column_index(sample.name))
        if sample.dtype == pl.List(pl.String):
            text = text.list.join("\n")
        elif sample.dtype not in (pl.String, pl.Binary, pl.Categorical, pl.Enum):
            raise ForewordError(
                f"{name}: the column {sample.name!r} holds {sample.dtype}, not text"
            )
        rows, done = table.select(pl.len()).collect().item(), 0
        rows_per_block = max(block_bytes * len(head) // max(int(sample.estimated_size()), 1), 1)
        source = pl.lit(None, pl.String)
        if file.source_column:
            position = named_column(head.columns, file.source_column, "--source-column", name)
            source = pl.nth(position).cast(pl.String).fill_null("")
        cells = table.select(line=text.cast(pl.String), source=source)
        for block in cells.collect_batches(chunk_size=min(rows_per_block, rows)):
            done += len(block)
            meter.reach(done / rows)
            yield _messages_of(block)
