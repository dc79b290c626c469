"""Telling other tools' models, which are text files too, by their first lines."""

import re

from foreword.corpus.paths import format_suffix

_ARPA = re.compile(r"^[ \t]*(\\data\\\s+ngram ?\d|\\1-grams:[ \t]*$)", re.IGNORECASE | re.MULTILINE)
_COMBINED = re.compile(r"^[ \t]*dictionary=.*\n(#.*\n|[ \t]*\n)*[ \t]*word=", re.MULTILINE)


def is_arpa(head: str, name: str) -> bool:
    return format_suffix(name) == ".arpa" or bool(_ARPA.search(head))


def is_combined(head: str) -> bool:
    """Whether it is a word list in the `.combined` format of Android's keyboards."""
    return bool(_COMBINED.search(head))
