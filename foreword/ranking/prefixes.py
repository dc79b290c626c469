"""All that depends only on the letters typed, worked out once for every context."""

from collections.abc import Callable
from functools import lru_cache

from foreword.model.header import Vocabulary
from foreword.ranking.slips import NO_READINGS, NOTHING_NEAR, NOTHING_TYPED, Readings, Slips
from foreword.ranking.weakly import weakly

_PREFIXES_HELD = 20_000


class Prefix:
    __slots__ = (
        "full_form",
        "high",
        "low",
        "may_be_slip",
        "near",
        "near_faithful",
        "readings",
        "text",
        "word",
    )

    def __init__(self, text: str, vocabulary: Vocabulary, full_form: str) -> None:
        self.text = text  # Folded.
        self.low, self.high = vocabulary.starting(text)
        in_full = self.low < self.high and vocabulary.tokens[self.low] == text
        self.word = self.low if in_full else -1
        self.full_form = full_form  # What it is short for, if anything.
        self.may_be_slip = False
        self.readings: Readings = NOTHING_TYPED
        self.near = self.near_faithful = NOTHING_NEAR


class Prefixes:
    def __init__(
        self,
        vocabulary: Vocabulary,
        slips: Slips | None,
        full_form: Callable[[str], str],
        blocks: Callable[[str], bool],
    ) -> None:
        self._vocabulary = vocabulary
        self._slips = slips
        self._full_form = full_form
        self._blocks = blocks
        self.get = lru_cache(_PREFIXES_HELD)(weakly(self._make))

    def _make(self, text: str) -> Prefix:
        prefix = Prefix(text, self._vocabulary, self._full_form(text))
        if not (text and (slips := self._slips)):
            return prefix
        two_back = self.get(text[:-2]).readings if text[1:] else NO_READINGS
        prefix.readings = readings = slips.read(text, self.get(text[:-1]).readings, two_back)
        # Shorthand and swearing are meant as they are typed.
        if not (text[-1] == "'" or prefix.full_form or self._blocks(text)):
            prefix.may_be_slip = True
            prefix.near_faithful = slips.near(text, readings, False)
            prefix.near = slips.near(text, readings, True) if text[1:] else prefix.near_faithful
        return prefix
