"""The typist who reads the bar: which keys a message takes."""

from dataclasses import dataclass

from foreword.client import CONTEXT_LIMIT
from foreword_simulator.asking import Ask, Reply, Suggestion
from foreword_simulator.habits import Habits
from foreword_simulator.touches import Touches
from foreword_simulator.words import WORD, fold, straighten

_MOST_EXCLUDED = 1000  # The API's limit.


@dataclass(slots=True)
class TypedWord:
    start: int
    end: int
    rank: int | None
    """Its place in the bar before its first letter, from 0."""
    phrase_was_right: bool | None = None
    """Of the phrase before its first letter, if there was one."""
    keys: int = 0
    """Zero for a word that came with the phrase of an earlier one."""
    backspaces: int = 0
    tapped: range | None = None
    """What a tap filled in, after the right letters that were typed by hand."""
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
        saved = (self.with_space(word.end) - word.start - 1 for word in self.words)
        return len(self.message) - sum(saved)

    def with_space(self, end: int) -> int:
        """How far a tap reaches: it types the following space, if there is one."""
        return end + self.message.startswith(" ", end)


async def type_message(message: str, ask: Ask, habits: Habits) -> Transcript:
    """Types a message. It asks for a bar once for the empty field, and after every key."""
    return await _Typist(message, ask, habits).type_message()


def _unseen(message: str, habits: Habits) -> set[int]:
    """The positions at which the typist does not look."""
    if habits.attention == 1:
        return set()
    chance = habits.chance(message, "attention:")
    return {position for position in range(len(message)) if chance.random() >= habits.attention}


class _Typist:
    _reply: Reply
    _text: str

    def __init__(self, message: str, ask: Ask, habits: Habits) -> None:
        self._message = message
        self._ask = ask
        self._habits = habits
        self._touches = Touches.on(message, habits)
        self._unseen = _unseen(message, habits)
        self._transcript = Transcript(message, 0, [])
        self._cursor = 0
        self._tapped_to = 0
        self._passed: list[str] = []

    async def type_message(self) -> Transcript:
        await self._move(0)
        for match in WORD.finditer(self._message):
            await self._type_plainly(match.start())
            word = TypedWord(*match.span(), self._slot(match.end()))
            if phrase := self._phrase():
                word.phrase_was_right = self._phrase_end(phrase, word) is not None
            if word.start >= self._tapped_to:
                await self._type_word(word)
            self._transcript.words.append(word)
        await self._type_plainly(len(self._message))
        return self._transcript

    async def _type_plainly(self, end: int) -> None:
        if self._cursor < self._tapped_to:
            # This stops at each word inside a phrase, so that every word's bar is measured.
            await self._move(min(end, self._tapped_to))
        while self._cursor < end:
            self._transcript.keys += 1
            await self._move(self._cursor + 1)

    async def _type_word(self, word: TypedWord) -> None:
        first_slip = None
        while self._cursor < word.end or first_slip is not None:
            if self._cursor == word.end or self._cursor not in self._unseen:
                if self._tap(word, self._cursor if first_slip is None else first_slip):
                    break
                if self._habits.excludes_passed:
                    self._passed += [suggestion.text for suggestion in self._reply.suggestions]
            if self._cursor < word.end:
                if first_slip is None and self._cursor in self._touches.slips:
                    first_slip = self._cursor
                await self._press(word, self._cursor + 1)
            elif first_slip is not None:  # The word is finished and wrong, and the bar no help.
                word.backspaces = word.end - first_slip
                while self._cursor > first_slip:
                    await self._press(word, self._cursor - 1)
                self._touches.forget(first_slip, word.end)
                first_slip = None
        self._passed = []
        self._transcript.keys += word.keys

    def _tap(self, word: TypedWord, right_to: int) -> bool:
        """Takes the phrase or the word, if the bar has it."""
        if (phrase := self._phrase()) and (end := self._phrase_end(phrase, word)):
            taken = phrase
        elif (slot := self._slot(word.end)) is not None:
            taken, end = self._reply.suggestions[slot], word.end
        else:
            return False
        meant = self._message[self._cursor - len(taken.replaces) : end]
        word.exact_case = straighten(taken.text) == straighten(meant)
        word.keys += 1
        word.tapped = range(right_to, self._transcript.with_space(end))
        self._tapped_to = word.tapped.stop
        self._touches.forget(word.start, end)
        self._cursor = word.start  # `_type_plainly` moves it on, and asks for the next bar.
        return True

    def _slot(self, end: int) -> int | None:
        for slot, suggestion in enumerate(self._reply.suggestions[: self._habits.slots]):
            if self._is_right(suggestion, end):
                return slot
        return None

    def _phrase(self) -> Suggestion | None:
        phrase = self._reply.phrase if self._habits.takes_phrases else None
        return phrase if phrase and phrase.text else None

    def _phrase_end(self, phrase: Suggestion, word: TypedWord) -> int | None:
        """Where the phrase ends in the message, if it is just what comes next, in whole words."""
        end = self._cursor - len(phrase.replaces) + len(phrase.text)
        if end < word.end or not self._is_right(phrase, end):
            return None
        last = WORD.match(self._message, end - 1)
        return None if last and last.end() > end else end

    def _is_right(self, suggestion: Suggestion, end: int) -> bool:
        """Whether a tap would leave the true text up to `end`."""
        start = self._cursor - len(suggestion.replaces)
        if end - start > CONTEXT_LIMIT or fold(suggestion.text) != fold(self._message[start:end]):
            return False
        kept = max(0, start - CONTEXT_LIMIT), start
        no_slip_stays = self._touches.shown(self._message, *kept) == self._message[slice(*kept)]
        return no_slip_stays and self._text.endswith(suggestion.replaces)

    async def _press(self, word: TypedWord, cursor: int) -> None:
        word.keys += 1
        await self._move(cursor, word.start)

    async def _move(self, cursor: int, taps_from: int | None = None) -> None:
        """Gets the bar for this place in the message."""
        self._cursor = cursor
        self._text = self._touches.shown(self._message, max(0, cursor - CONTEXT_LIMIT), cursor)
        first = cursor if taps_from is None else taps_from
        taps = self._touches.taps_between(self._message, first, cursor)
        self._reply = await self._ask(self._text, self._passed[-_MOST_EXCLUDED:], taps)
