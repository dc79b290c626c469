"""Which keys a sloppy typist hits, in place of the letters that they aim at."""

from dataclasses import dataclass, field

from foreword.keyboard import Key, Keyboard, Tap
from foreword_simulator.habits import Habits

_MOST_TAPS = 64  # The API's limit.


@dataclass
class Touches:
    """The keys are positions in a text."""

    slips: dict[int, str] = field(default_factory=dict)
    taps: dict[int, Tap] = field(default_factory=dict)

    @classmethod
    def on(cls, text: str, habits: Habits) -> Touches:
        """Only letters of the layout are missed. The space and all other keys are hit cleanly."""
        touches = cls()
        if not (habits.slip_rate or habits.touch_spread):
            return touches
        language, chance = habits.language, habits.chance(text)
        keyboard = Keyboard(language.layout, habits.touch_spread) if habits.touch_spread else None
        for position, letter in enumerate(text):
            hit = aimed = language.case.fold(letter)
            if not (neighbours := language.neighbours.get(aimed)):
                continue
            if keyboard:
                x, y = (chance.gauss(at, habits.touch_spread) for at in keyboard.centre(aimed))
                tap = keyboard.tap(x, y)
                hit = tap.keys[0].text
                if habits.sends_taps:
                    touches.taps[position] = tap
            elif chance.random() < habits.slip_rate:
                hit = chance.choice(neighbours)
            if hit != aimed:
                touches.slips[position] = language.case.upper(hit)[0] if letter.isupper() else hit
        return touches

    def shown(self, text: str, start: int, end: int) -> str:
        """A stretch of the text as it appears on the screen."""
        if not self.slips:
            return text[start:end]
        return "".join(map(self.slips.get, range(start, end), text[start:end], strict=True))

    def taps_between(self, text: str, start: int, end: int) -> list[Tap]:
        if not self.taps:
            return []
        positions = range(max(start, end - _MOST_TAPS), end)
        return [self.taps.get(at) or Tap([Key(text[at].lower(), 1.0)]) for at in positions]

    def forget(self, start: int, end: int) -> None:
        """This stretch is filled in by a suggestion, or typed again with care."""
        if self.slips or self.taps:
            for position in range(start, end):
                self.slips.pop(position, None)
                self.taps.pop(position, None)
