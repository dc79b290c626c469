"""How a typist differs from the standard one."""

import random
from collections.abc import Collection
from dataclasses import dataclass

from foreword.language import Language, get_language
from foreword_simulator.mistakes import USUAL_MISTAKES, Mistake

STANDARD_SLOTS = 3


@dataclass(frozen=True)
class Habits:
    slots: int = STANDARD_SLOTS
    excludes_passed: bool = False
    takes_phrases: bool = False
    attention: float = 1.0
    """The chance of looking at the bar before a letter."""
    slip_rate: float = 0.0
    """The chance that a letter hits a neighbouring key."""
    touch_spread: float = 0.0
    """The standard deviation of a touch around the centre of its key, in keys."""
    sends_taps: bool = True
    mistake_rate: float = 0.0
    """The share of words that are mistyped, when typing straight through."""
    mistakes: Collection[Mistake] = USUAL_MISTAKES
    seed: int = 0
    language: Language = get_language("en")  # noqa: RUF009 It is immutable.
    """Whose keyboard the typist has."""

    @property
    def is_sloppy(self) -> bool:
        return bool(self.slip_rate or self.touch_spread or self.mistake_rate)

    def chance(self, message: str, purpose: str = "") -> random.Random:
        """Draws that depend on the seed and the message alone, so all models meet the same."""
        return random.Random(f"{purpose}{self.seed}:{message}")

    def labels(self) -> list[str]:
        """What sets the savings apart from the standard measure."""
        labels = []
        if self.slots != STANDARD_SLOTS:
            slant = "kinder" if self.slots > STANDARD_SLOTS else "harsher"
            labels.append(f"{slant}: {self.slots} slot{'s' * (self.slots > 1)}")
        if self.excludes_passed:
            labels.append("kinder: words passed over are excluded")
        if self.takes_phrases:
            labels.append("kinder: a phrase is one more item in the bar")
        seed = f"(seed {self.seed})"
        if self.attention < 1:
            labels.append(f"harsher: looks before {self.attention * 100:g}% of letters {seed}")
        if self.slip_rate:
            labels.append(f"harsher: {self.slip_rate * 100:g}% of letters slip {seed}")
        if self.touch_spread:
            taps = "with taps" if self.sends_taps else "without taps"
            labels.append(f"harsher: touches spread by {self.touch_spread:g} keys, {taps} {seed}")
        return labels
