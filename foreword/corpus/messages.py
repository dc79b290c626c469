"""The messages of a corpus's file, whether it is plain text, a table or a chat."""

import io
import re
from collections.abc import Callable, Iterator
from typing import TextIO

import polars as pl

from foreword.corpus.blocks import line_blocks
from foreword.corpus.columns import Columns, Message
from foreword.corpus.delimited import delimited_messages
from foreword.corpus.files import CorpusFile, open_streams
from foreword.corpus.json_lines import json_messages
from foreword.corpus.parquet import is_parquet, row_blocks, scan_parquet
from foreword.corpus.paths import format_suffix
from foreword.corpus.signatures import is_arpa, is_combined
from foreword.corpus.whatsapp import chat_messages, is_chat
from foreword.errors import ForewordError
from foreword.reading import as_text, peek_text

type _Reader = Callable[[TextIO, str, Columns], Iterator[Message]]

_READERS: dict[str, _Reader] = {
    ".csv": delimited_messages,
    ".tsv": delimited_messages,
    ".json": json_messages,
    ".jsonl": json_messages,
    ".ndjson": json_messages,
}
_SAMPLE_ROWS = 1000
_SCHEMA = {"line": pl.String, "source": pl.String}
_NO_SOURCE = pl.lit(None, pl.String)


def read_messages(
    file: CorpusFile,
    *,
    block_bytes: int = 16_000_000,
    advance: Callable[[int], None] | None = None,
) -> Iterator[pl.DataFrame]:
    """Blocks of about `block_bytes`, with each message's `line` and `source`.

    A line has no line end, and may be empty. Sources are null if the file has none, and otherwise
    trimmed and in lower case. `advance` is told of the bytes read, which add up to `file.size`.
    """
    progress = _Progress(file.size or 0, advance)
    for name, stream in open_streams(file, progress.advance):
        if is_parquet(stream):
            yield from _parquet_messages(stream, name, file.columns, block_bytes, progress)
        elif read := _reader(peek_text(stream, name), name, file):
            with as_text(stream, name) as text:
                yield from _in_blocks(read(text, name, file.columns), block_bytes)
        else:
            for lines in line_blocks(stream, name, block_bytes):
                yield lines.to_frame().with_columns(source=_NO_SOURCE)
    progress.reach(1)


class _Progress:
    """Progress through a file, told in bytes or, where Polars does the reading, as a share."""

    def __init__(self, size: int, report: Callable[[int], None] | None):
        self._size, self._report, self._done = size, report, 0

    def advance(self, count: int) -> None:
        self._done += count
        if self._report and count:
            self._report(count)

    def reach(self, share: float) -> None:
        self.advance(max(int(share * self._size) - self._done, 0))


def _reader(head: str, name: str, file: CorpusFile) -> _Reader | None:
    """None for plain text. A table needs a telling suffix, or to be asked for by its columns."""
    if is_arpa(head, name) or is_combined(head):
        raise ForewordError(f"{name} is a model, not messages: give it to `foreword import`")
    if head.startswith("{\\rtf"):
        raise ForewordError(f"{name} is not a text file but RTF: save it as plain text")
    if reader := _READERS.get(format_suffix(name)):
        return reader
    if is_chat(head):
        return lambda text, *_: chat_messages(text)
    if file.columns == Columns():
        return None
    first_line = head.lstrip().partition("\n")[0]
    if re.match(r'\{\s*"', first_line):
        return json_messages
    is_named = file.columns.are_named_in(re.split('[\t,;|"]', first_line))
    is_table = is_named or file.size is None or file.columns.needs_source
    return delimited_messages if is_table else None


def _in_blocks(messages: Iterator[Message], block_bytes: int) -> Iterator[pl.DataFrame]:
    block: list[Message] = []
    size = 0
    for message in messages:
        block.append(message)
        size += len(message[0]) + len(message[1] or "") + 1
        if size >= block_bytes:
            yield _one_line_each(pl.DataFrame(block, _SCHEMA, orient="row"))
            block, size = [], 0
    if block:
        yield _one_line_each(pl.DataFrame(block, _SCHEMA, orient="row"))


def _one_line_each(rows: pl.DataFrame) -> pl.DataFrame:
    """A cell of several lines gives several messages, as it would in a text file."""
    line = pl.col("line")
    # One person must not count as two sources for having been typed in two ways.
    source = pl.col("source").str.normalize("NFKC").str.strip_chars(" \t\r\n.").str.to_lowercase()
    if rows["line"].str.contains("[\r\n]").any():
        rows = rows.with_columns(line.str.extract_all("[^\r\n]+")).explode("line")
    return rows.filter(line != "").with_columns(source)


def _parquet_messages(
    stream: io.BufferedReader, name: str, columns: Columns, block_bytes: int, progress: _Progress
) -> Iterator[pl.DataFrame]:
    with scan_parquet(stream, name) as table:
        head = table.head(_SAMPLE_ROWS).collect()
        if head.is_empty():
            return
        text_at, source_at = columns.find(head.columns, [cells.to_list() for cells in head], name)
        sample, text = head[:, text_at], pl.nth(text_at)
        if sample.dtype == pl.List(pl.String):
            text = text.list.join("\n")
        elif sample.dtype not in (pl.String, pl.Binary, pl.Categorical, pl.Enum):
            raise ForewordError(
                f"{name}: the column {sample.name!r} holds {sample.dtype}, not text"
            )
        source = (
            _NO_SOURCE if source_at is None else pl.nth(source_at).cast(pl.String).fill_null("")
        )
        rows, done = table.select(pl.len()).collect().item(), 0
        rows_per_block = max(block_bytes * len(head) // max(int(sample.estimated_size()), 1), 1)
        messages = table.select(line=text.cast(pl.String), source=source)
        for block in row_blocks(messages, rows_per_block):
            done += len(block)
            progress.reach(done / rows)
            yield _one_line_each(block)
