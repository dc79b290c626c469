"""The typist who never looks: they type straight through, and the space key corrects."""

from dataclasses import dataclass

import regex

from foreword.client import CONTEXT_LIMIT
from foreword_simulator.asking import Ask
from foreword_simulator.habits import Habits
from foreword_simulator.mistakes import Mistake, mistype
from foreword_simulator.touches import Touches

# As the typist sees a word, digits and all. Any other key ends it, and so does sending the message.
_TYPED_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:['’][\p{L}\p{M}\p{N}]+)*")


@dataclass(slots=True)
class Outcome:
    """How one message came out."""

    message: str
    typed: str
    corrected: str
    mistakes: dict[int, Mistake]
    """By the number of the word in the message."""


async def type_straight_through(message: str, ask: Ask, habits: Habits) -> Outcome:
    """The context is the text on the screen, so an error that stays misleads the words after it."""
    chance = habits.chance(message, "mistakes:")
    aimed, mistakes = mistype(
        message, habits.mistake_rate, habits.mistakes, habits.language, chance
    )
    touches = Touches.on(aimed, habits)
    typed = touches.shown(aimed, 0, len(aimed))
    screen, done = "", 0
    for word in _TYPED_WORD.finditer(typed):
        screen += typed[done : word.end()]
        done = word.end()
        reply = await ask(screen[-CONTEXT_LIMIT:], (), touches.taps_between(typed, *word.span()))
        for best in reply.corrections[:1]:
            if best.apply_on_space and screen.endswith(best.replaces):
                screen = screen.removesuffix(best.replaces) + best.text
    return Outcome(message, typed, screen + typed[done:], mistakes)
