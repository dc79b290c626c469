"""A corpus's files as blocks of lines."""

from collections.abc import Callable, Iterator, Sequence

import polars as pl

from foreword.corpus import CorpusFile, Selection, read_messages
from foreword.progress import progress


def read_texts(
    files: Sequence[CorpusFile],
    block_bytes: int,
    selection: Selection,
    hold_out: Callable[[pl.Series], None] | None = None,
    watch: Callable[[int, pl.DataFrame], None] | None = None,
) -> Iterator[tuple[pl.Series, float]]:
    """Blocks of training lines with their weights. Small files share a block.

    `watch` is shown the messages of the coming block, and no others, with their file's number.
    """
    sizes = [file.size for file in files]
    pending: list[pl.Series] = []
    weight, pending_bytes, line = 1.0, 0, 0
    with progress("Reading", None if None in sizes else sum(filter(None, sizes))) as bar:

        def advance(done: int) -> None:
            bar.update(done)

        for number, file in enumerate(files):
            for messages in read_messages(file, block_bytes=block_bytes, advance=advance):
                training, held_out = selection.split(messages, line)
                line += len(messages)
                if hold_out and len(held_out):
                    hold_out(held_out["line"])
                if pending and (file.weight != weight or pending_bytes > block_bytes / 2):
                    yield pl.concat(pending), weight
                    pending, pending_bytes = [], 0
                if len(training):
                    if watch:
                        watch(number, training)
                    pending.append(training["line"])
                    weight = file.weight
                    pending_bytes += int(pending[-1].str.len_bytes().sum()) + len(training)
        if pending:
            yield pl.concat(pending), weight
