"""Choosing a reader by a file's content."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from foreword.corpus.parquet import is_parquet
from foreword.corpus.signatures import is_arpa
from foreword.errors import ForewordError
from foreword.reading import name_of, open_bytes, peek_text
from foreword_loader.formats import sphinx
from foreword_loader.formats.arpa import parse_arpa
from foreword_loader.formats.counts import parse_counts, read_counts
from foreword_loader.formats.ngrams import NgramTables

_KENLM_SIGNATURE = b"mmap lm "


def read_model(paths: Sequence[str]) -> tuple[NgramTables, Literal["probabilities", "counts"]]:
    """Reads one ARPA or Sphinx model, or any number of count tables and folders of them."""
    if len(paths) == 1 and not Path(paths[0]).is_dir():
        name = name_of(paths[0])
        with open_bytes(paths[0]) as stream:  # Opened only once, as it may be a pipe.
            if parse := _model_parser(stream, name):
                return parse(stream, name), "probabilities"
            return parse_counts([(stream, name)], name), "counts"
    for path in paths:
        if Path(path).is_file():
            with open_bytes(path) as stream:
                if _model_parser(stream, path):
                    raise ForewordError(f"{path} is a whole model: import it by itself")
    return read_counts(paths), "counts"


def _model_parser(
    stream: io.BufferedReader, name: str
) -> Callable[[io.BufferedReader, str], NgramTables] | None:
    head = stream.peek(len(sphinx.SIGNATURE))
    if head.startswith(sphinx.SIGNATURE):
        return sphinx.parse_sphinx
    if head.startswith(_KENLM_SIGNATURE):
        raise ForewordError(f"{name} is a KenLM binary: import the ARPA file that it was made from")
    if not is_parquet(stream) and is_arpa(peek_text(stream, name), name):
        return parse_arpa
    return None
