"""The chance of each next character, summed over the words of the mixture."""

import math
from collections import defaultdict

import numpy as np

from foreword.engine.mixture import Mixture
from foreword.engine.source import Source
from foreword.engine.trie import Mask
from foreword.keyboard import Key

_NEW_WORDS = 0.01  # The probability that is given to words which no source has.
_LEAST = 1e-4  # Each key's, so that anything can be spelt.


def masses(mixture: Mixture) -> dict[str, float]:
    """The probability of the words that go on with each letter, or end here, with a space."""
    found: dict[str, float] = defaultdict(float)
    for source in mixture.sources:
        if len(source.typed) >= source.least_keys and not source.pinned:
            for letter, mass in _masses(source, mixture):
                found[letter or " "] += mass * mixture.scale
    return found


def _masses(source: Source, mixture: Mixture) -> list[tuple[str, float]]:
    if not (branches := source.trie.branches(source.typed)):
        return []
    lows, highs, letters = zip(*branches, strict=True)
    low, high = lows[0], highs[-1]
    words = source.distribution.dense(low, high)
    words *= np.frombuffer(source.trie.flags, np.uint8)[low:high] & Mask.OFFERED.value
    unwanted = map(source.trie.find, mixture.unwanted)
    words[[word - low for word in unwanted if low <= word < high]] = 0
    sums = np.add.reduceat(words, np.subtract(lows, low)) * math.exp(-source.weight_cost)
    return list(zip(letters, sums.tolist(), strict=True))


def next_keys(mixture: Mixture) -> list[Key]:
    """Likeliest first."""
    found = masses(mixture)
    cursor = mixture.cursor
    languages = [source.owner.model.language for source in mixture.models]
    letters = "".join(each.letters for each in (cursor.model.language, *languages))
    # The spelling of an overlong word would leave too small a number.
    begun = cursor.token[-30:]
    for letter in {*letters, *cursor.model.letters[:26], "'", " "}:
        found[letter] += _NEW_WORDS * math.exp(-cursor.model.spelling.cost(begun + letter))
    total = sum(found.values())
    kept = 1 - _LEAST * len(found)
    keys = [Key(letter, _LEAST + kept * mass / total) for letter, mass in found.items()]
    return sorted(keys, key=lambda key: (-key.probability, key.text))
