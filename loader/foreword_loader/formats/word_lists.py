"""Lists of words: Keyman's, and any that `--vocabulary` is given.

A line of Keyman's has a word and then, after tabs, perhaps a count and perhaps a comment. Lines
that start with `#` are comments. `count_rows.py` reads them as a table of counts.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from foreword.corpus.signatures import is_combined
from foreword.reading import name_of, read_lines
from foreword_loader.formats.combined import listed_words
from foreword_loader.formats.ngrams import WordEntry

_COUNTED_WORDS = 1_000_000_000
_COMMENT = re.compile(r"(^|\s)#.*|\t[\d,. ]*\t.*")
_HEADER = re.compile(r"\W*(word|token|term)s?\W+(count|freq|frequency)\W*", re.IGNORECASE)


def read_vocabulary(path: Path) -> list[str]:
    """The lines that list words, without comments."""
    lines = list(read_lines(path))
    if is_combined("\n".join(lines[:1000])):
        return listed_words(lines, name_of(path))
    return [_COMMENT.sub("", line) for line in lines if not _HEADER.fullmatch(line)]


def write_keyman(entries: Iterable[WordEntry], file: BinaryIO) -> None:
    """Keyman has no mark for an offensive word, so those are left out."""
    file.write(b"# Words, and their counts in a thousand million words.\n")
    file.writelines(
        f"{entry.word}\t{max(round(entry.probability * _COUNTED_WORDS), 1)}\n".encode()
        for entry in entries
        if not entry.is_offensive
    )
