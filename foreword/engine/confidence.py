"""The chance that a typed word is a mistake: a logistic regression over what is known of it."""

import math
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

# What was typed, and what the leading correction makes of it. Each has weights of its own.
SITUATIONS = (
    "listed",  # A dictionary has it.
    "habit",  # The same, but the correction only adds an apostrophe or an accent.
    "seen",  # No dictionary has it, but the model or the frequency list does.
    "unseen",
    "joined",  # The correction joins it to the word before.
    "earlier",  # The correction gives the word before an apostrophe.
)
CASES = ("lower", "opening", "name")  # No capital; one at the start of a sentence; one elsewhere.


class Evidence(NamedTuple):
    """Costs are -ln p, in tens so that the weights are of like size."""

    bias: float
    leader: float  # The cost of the leading correction in this context.
    typing: float  # That of typing these keys for it, beside typing them for themselves.
    leader_frequency: float  # Its cost with no context.
    as_typed: float  # The cost of the typed word in this context.
    frequency: float  # Its cost by the frequency list.
    spelling: float  # Its cost as a string of letters.
    shortness: float  # One over its length.
    misspelt: float  # The model marks it as a misspelling.
    two_words: float
    ending: float  # Only the last letter differs, as in another form of one word.
    leader_is_name: float


def groups(situation: str, case: str, has_taps: bool) -> list[str]:
    """Those whose weights are added up for one word."""
    with_taps = ["taps", f"taps, {situation}"] if has_taps else []
    return ["all", situation, *([case] if case != "lower" else []), *with_taps]


class Confidence:
    def __init__(self, fitted: Mapping[str, list[float]]) -> None:
        self._weights = {
            kind: [sum(each) for each in zip(*map(fitted.__getitem__, groups(*kind)), strict=True)]
            for kind in product(SITUATIONS, CASES, (False, True))
        }

    def of(self, situation: str, case: str, has_taps: bool, evidence: Evidence) -> float:
        odds = math.sumprod(self._weights[situation, case, has_taps], evidence)
        return 0.5 + 0.5 * math.tanh(odds / 2)
