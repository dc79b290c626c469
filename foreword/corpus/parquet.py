"""Parquet files, wherever their bytes come from."""

import io
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

import polars as pl

from foreword.errors import ForewordError

_SIGNATURE = b"PAR1"
_BLOCKS_PER_READ = 5  # Each read decodes its row groups again.


def is_parquet(stream: io.BufferedReader) -> bool:
    return stream.peek(len(_SIGNATURE)).startswith(_SIGNATURE)


@contextmanager
def scan_parquet(stream: io.BufferedReader, name: str) -> Iterator[pl.LazyFrame]:
    """Scans the file `name` in place or, if it is piped or packed, a temporary copy of `stream`."""
    with ExitStack() as stack:
        path = Path(name)
        if not (path.is_file() and is_parquet(stack.enter_context(path.open("rb")))):
            copy = stack.enter_context(NamedTemporaryFile(suffix=".parquet"))
            shutil.copyfileobj(stream, copy)
            copy.flush()
            path = Path(copy.name)
        try:
            yield pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            reason = str(error).partition("\n")[0]
            raise ForewordError(f"{name} is damaged or cut short ({reason})") from error


def row_blocks(table: pl.LazyFrame, block_rows: int) -> Iterator[pl.DataFrame]:
    """A table in order. Polars' own `collect_batches` reads up to a gigabyte ahead."""
    rows = block_rows * _BLOCKS_PER_READ
    for start in range(0, table.select(pl.len()).collect().item(), rows):
        yield from table.slice(start, rows).collect().iter_slices(block_rows)
