"""Upper and lower case by a language's own rules. Compiled, with the types in the .pxd file."""

import re
import unicodedata
from collections.abc import Mapping

APOSTROPHES = "'’‘ʼ´"
# The soft hyphen, joiners and marks of direction, which may stand unseen inside a word.
INVISIBLE = "\u00ad\u200c\u200d\u200e\u200f\u2060\ufeff"
# In Persian and the scripts of India, which lie in this range, two of them are part of a spelling.
_needless = re.compile(f"(?!(?<=[\u0600-\u0dff])[\u200c\u200d])[{INVISIBLE}]")


def without_invisible(word: str) -> str:
    return word if word.isascii() else _needless.sub("", word)


class LetterCase:
    def __init__(self, lower_case: Mapping[str, str]) -> None:
        """`lower_case` has the letters for which the language differs from Unicode."""
        letters = {"İ": "i", **lower_case, **dict.fromkeys(APOSTROPHES, "'")}
        self._to_lower = {ord(letter): folded for letter, folded in letters.items()}
        self._to_upper = {ord(lower): upper for upper, lower in lower_case.items()}

    def fold(self, word: str) -> str:
        """The form under which a word is counted and matched."""
        if word.isascii() and not self._to_upper:
            return word.lower()
        composed = unicodedata.normalize("NFC", without_invisible(word)).translate(self._to_lower)
        # A prefix in capitals cannot tell which sigma it ends in, so there is only one.
        return unicodedata.normalize("NFC", composed.lower()).replace("ς", "σ")

    def upper(self, word: str) -> str:
        return word.translate(self._to_upper).upper()

    def capitalise(self, word: str) -> str:
        initial = word[:1].translate(self._to_upper) if self._to_upper else word[:1]
        return initial.title() + word[1:]
