"""How much of a corpus is markup, whose tags and keys a model would learn as words."""

from collections.abc import Iterable, Iterator

import polars as pl

_MARKUP = "|".join(
    (
        r"<[/!?]?[A-Za-z-][^<>]*>",  # A tag of HTML or XML.
        r"&#?\w+;",  # An entity.
        r'[{\[,\s]*"[\w-]+"\s*:\s*["{\[]?',  # A key of JSON.
        r"\{[^{}]*[:=|][^{}]*\}+",  # Rules of CSS, or a wiki's template.
        r"^\s*[\w-]+\s*:[^;]+;\s*$|^[^{}]*\{\s*$",  # A line of a style sheet or a script.
        r"\\[a-z]+-?\d*",  # A command of RTF or LaTeX.
    )
)
_LINES_PER_BLOCK = 2000
_WORTH_A_WARNING = 0.25


class MarkupMeter:
    def __init__(self) -> None:
        self._characters = 0.0
        self._markup = 0.0

    @property
    def share(self) -> float:
        return self._markup / max(self._characters, 1)

    def follow(self, texts: Iterable[tuple[pl.Series, float]]) -> Iterator[tuple[pl.Series, float]]:
        """Passes on the blocks, and measures some lines from all over each."""
        for lines, weight in texts:
            step = len(lines) // _LINES_PER_BLOCK + 1
            some = lines.sample(len(lines) // step, seed=0)
            characters = int(some.str.len_chars().sum())
            prose = int(some.str.replace_all(_MARKUP, "").str.len_chars().sum())
            self._characters += step * characters
            self._markup += step * (characters - prose)
            yield lines, weight


def markup_warning(share: float) -> str | None:
    if share < _WORTH_A_WARNING:
        return None
    return (
        f"{share:.0%} of this text is markup, such as HTML tags or JSON keys, and is counted as "
        "words. Take the messages out of it before you build a model."
    )
