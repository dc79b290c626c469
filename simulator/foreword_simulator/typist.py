"""The simulated typist: which keys a message takes, given a suggestion bar.

Words and matching are the measure's own, and owe nothing to the predictor's text rules, so that a
change to the predictor cannot change the measure. docs/simulator.md defines them.
"""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import regex

from foreword.client import CONTEXT_LIMIT
from foreword_simulator.asking import Ask, Suggestion

WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’]\p{L}[\p{L}\p{M}]*)*")
STANDARD_SLOTS = 3

_APOSTROPHES = str.maketrans("’ʼ", "''")
_MOST_EXCLUDED = 1000  # The API's limit.


@dataclass(frozen=True)
class Habits:
    """How a typist differs from the standard one."""

    slots: int = STANDARD_SLOTS
    excludes_passed: bool = False
    slip_rate: float = 0.0
    seed: int = 0
    neighbours: Mapping[str, str] = field(default_factory=dict)
    attention: float = 1.0
    """The chance of looking at the bar before a letter."""

    def labels(self) -> list[str]:
        """What sets figures apart from the standard measure."""
        labels = []
        if self.slots != STANDARD_SLOTS:
            slant = "kinder" if self.slots > STANDARD_SLOTS else "harsher"
            labels.append(f"{slant}: {self.slots} slot{'s' * (self.slots > 1)}")
        if self.excludes_passed:
            labels.append("kinder: words passed over are excluded")
        if self.slip_rate:
            labels.append(f"harsher: {self.slip_rate * 100:g}% of letters slip (seed {self.seed})")
        if self.attention < 1:
            share = f"{self.attention * 100:g}%"
            labels.append(f"harsher: looks before {share} of letters (seed {self.seed})")
        return labels


@dataclass(slots=True)
class TypedWord:
    start: int
    end: int
    rank: int | None
    """Its place in the bar before its first letter, from 0."""
    keys: int = 0
    backspaces: int = 0
    tapped_at: int | None = None
    """Where the right letters typed by hand end, if a tap did the rest."""
    exact_case: bool = False


@dataclass(slots=True)
class Transcript:
    """How one message was typed."""

    message: str
    keys: int
    words: list[TypedWord]

    @property
    def fewest_keys(self) -> int:
        """The keys that it would take if every word took one tap."""
        return len(self.message) - sum(self.tap_end(word) - word.start - 1 for word in self.words)

    def tap_end(self, word: TypedWord) -> int:
        """How far a tap on the word reaches: it types the following space, if there is one."""
        return word.end + self.message.startswith(" ", word.end)


def fold(word: str) -> str:
    """The form in which words match: without case or style of apostrophe."""
    return word.translate(_APOSTROPHES).replace("İ", "i").lower()


async def type_message(message: str, ask: Ask, habits: Habits) -> Transcript:
    """Types a message. It asks for a bar once for the empty field, and after every key."""
    return await _Typist(message, ask, habits).type_message()


def _slips(message: str, habits: Habits) -> dict[int, str]:
    """Wrong keys by position. They depend on the message alone, so all models meet the same."""
    if not habits.slip_rate:
        return {}
    chance = random.Random(f"{habits.seed}:{message}")
    slips = {}
    for position, letter in enumerate(message):
        neighbours = habits.neighbours.get(letter.lower())
        if neighbours and chance.random() < habits.slip_rate:
            wrong = chance.choice(neighbours)
            slips[position] = wrong.upper()[0] if letter.isupper() else wrong
    return slips


def _unseen(message: str, habits: Habits) -> set[int]:
    """The positions at which the typist does not look. These too are the same for all models."""
    if habits.attention == 1:
        return set()
    chance = random.Random(f"attention:{habits.seed}:{message}")
    return {position for position in range(len(message)) if chance.random() >= habits.attention}


class _Typist:
    def __init__(self, message: str, ask: Ask, habits: Habits) -> None:
        self._message = message
        self._ask = ask
        self._habits = habits
        self._slips = _slips(message, habits)
        self._unseen = _unseen(message, habits)
        self._transcript = Transcript(message, 0, [])
        self._cursor = 0
        self._text = ""
        self._bar: Sequence[Suggestion] = ()
        self._passed: list[str] = []

    async def type_message(self) -> Transcript:
        self._bar = (await self._ask("", ())).suggestions
        for match in WORD.finditer(self._message):
            await self._type_plainly(match.start())
            await self._type_word(*match.span())
        await self._type_plainly(len(self._message))
        return self._transcript

    async def _type_plainly(self, end: int) -> None:
        while self._cursor < end:
            await self._press(self._cursor + 1)

    async def _type_word(self, start: int, end: int) -> None:
        word = TypedWord(start, end, rank=self._find(end))
        keys_before = self._transcript.keys
        first_slip = None
        while self._cursor < end or first_slip is not None:
            looks = self._cursor == end or self._cursor not in self._unseen
            if looks and (slot := self._find(end)) is not None:
                word.tapped_at = self._cursor if first_slip is None else first_slip
                await self._tap(word, self._bar[slot])
                break
            if looks and self._habits.excludes_passed:
                self._passed += [suggestion.text for suggestion in self._bar]
            if self._cursor < end:
                if first_slip is None and self._cursor in self._slips:
                    first_slip = self._cursor
                await self._press(self._cursor + 1)
            elif first_slip is not None:  # The word is finished and wrong, and the bar no help.
                word.backspaces = end - first_slip
                await self._backspace_to(first_slip)
                first_slip = None
        self._passed = []
        word.keys = self._transcript.keys - keys_before
        self._transcript.words.append(word)

    def _find(self, end: int) -> int | None:
        """The slot whose tap would leave the true text up to `end`."""
        for slot, suggestion in enumerate(self._bar[: self._habits.slots]):
            start = self._cursor - len(suggestion.replaces)
            if (
                end - start <= CONTEXT_LIMIT
                and self._text.endswith(suggestion.replaces)
                and fold(suggestion.text) == fold(self._message[start:end])
                and self._shown(start) == self._true(start)
            ):
                return slot
        return None

    async def _tap(self, word: TypedWord, suggestion: Suggestion) -> None:
        meant = self._message[self._cursor - len(suggestion.replaces) : word.end]
        word.exact_case = suggestion.text.translate(_APOSTROPHES) == meant.translate(_APOSTROPHES)
        self._passed = []
        self._mend(word.start, word.end)
        await self._press(self._transcript.tap_end(word))

    async def _backspace_to(self, position: int) -> None:
        """The letters after the position will be typed with care."""
        end = self._cursor
        while self._cursor > position:
            await self._press(self._cursor - 1)
        self._mend(position, end)

    def _mend(self, start: int, end: int) -> None:
        if self._slips:
            for position in range(start, end):
                self._slips.pop(position, None)

    async def _press(self, cursor: int) -> None:
        """One key, which leaves the cursor at this place in the message."""
        self._transcript.keys += 1
        self._cursor = cursor
        self._text = self._shown(cursor)
        self._bar = (await self._ask(self._text, self._passed[-_MOST_EXCLUDED:])).suggestions

    def _true(self, end: int) -> str:
        return self._message[max(0, end - CONTEXT_LIMIT) : end]

    def _shown(self, end: int) -> str:
        """The text on the screen up to a position, slips and all."""
        text = self._true(end)
        if not self._slips:
            return text
        return "".join(map(self._slips.get, range(end - len(text), end), text, strict=True))
