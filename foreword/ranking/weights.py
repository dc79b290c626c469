"""How much of its probability each word keeps, by whether and how it may be suggested."""

from array import array
from collections.abc import Iterable

import numpy as np

from foreword.language import Language
from foreword.model.header import Trait, Vocabulary

_NEVER_SEEN_CAPITAL = 0.004
_SKIPS_SHIFT = 0.2  # People often type a name in lower case and let the keyboard mend it.


class Weights:
    """One array for each thing that the first letter's case can say. 0 means never."""

    def __init__(self, vocabulary: Vocabulary, language: Language, hidden: Iterable[str]) -> None:
        traits = np.frombuffer(vocabulary.traits, np.uint8)
        allowed = (traits & (Trait.WORD | Trait.MISSPELT) == Trait.WORD).astype(np.float32)
        allowed[[number for number in map(vocabulary.find, hidden) if number >= 0]] = 0
        capital = np.frombuffer(vocabulary.capitals, np.uint8) / np.float32(255)
        lower = 1 - capital * (1 - _SKIPS_SHIFT)
        lower[
            [number for number in map(vocabulary.find, language.always_capital) if number >= 0]
        ] = 1
        self.any_case = array("f", allowed.tobytes())
        lower_case = array("f", (allowed * lower).tobytes())
        shifted = array("f", (allowed * np.maximum(capital, _NEVER_SEEN_CAPITAL)).tobytes())
        # By `Case`, for a word in mid-sentence. The last is also for one that says nothing.
        self.by_case = (lower_case, self.any_case, shifted, self.any_case)
