"""Words, and when two of them match, as docs/simulator.md defines them.

They owe nothing to the predictor's text rules, so that a change to it cannot change a measure.
"""

import regex

WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’]\p{L}[\p{L}\p{M}]*)*")

_APOSTROPHES = str.maketrans("’ʼ", "''")


def straighten(text: str) -> str:
    """With one style of apostrophe."""
    return text.translate(_APOSTROPHES)


def fold(text: str) -> str:
    """The form in which words match: without case or style of apostrophe."""
    return straighten(text).replace("İ", "i").lower()
