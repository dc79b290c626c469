"""Choosing a reader by a file's content."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from foreword.corpus.parquet import is_parquet
from foreword.corpus.signatures import is_arpa, is_combined
from foreword.errors import ForewordError
from foreword.reading import name_of, open_bytes, peek_text
from foreword_loader.formats import sphinx
from foreword_loader.formats.arpa import parse_arpa
from foreword_loader.formats.combined import parse_combined
from foreword_loader.formats.counts import parse_counts, read_counts
from foreword_loader.formats.ngrams import NgramTables

_KENLM_SIGNATURE = b"mmap lm "


@contextmanager
def open_model(paths: Sequence[str]) -> Iterator[NgramTables | Iterator[NgramTables]]:
    """The probabilities of one whole model, or the counts of any number of tables, in blocks."""
    if len(paths) == 1 and not Path(paths[0]).is_dir():
        name = name_of(paths[0])
        with open_bytes(paths[0]) as stream:  # Opened only once, as it may be a pipe.
            parse = _model_parser(stream, name)
            yield parse(stream, name) if parse else parse_counts([(stream, name)], name)
        return
    for path in paths:
        if Path(path).is_file():
            with open_bytes(path) as stream:
                if _model_parser(stream, path):
                    raise ForewordError(f"{path} is a whole model: import it by itself")
    yield read_counts(paths)


def _model_parser(
    stream: io.BufferedReader, name: str
) -> Callable[[io.BufferedReader, str], NgramTables] | None:
    signature = stream.peek()
    if signature.startswith(sphinx.SIGNATURE):
        return sphinx.parse_sphinx
    if signature.startswith(_KENLM_SIGNATURE):
        raise ForewordError(f"{name} is a KenLM binary: import the ARPA file that it was made from")
    if is_parquet(stream):
        return None
    head = peek_text(stream, name)
    if is_arpa(head, name):
        return parse_arpa
    return parse_combined if is_combined(head) else None
