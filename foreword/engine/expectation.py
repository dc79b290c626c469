"""Whether a number or a date is likely next."""

from foreword.engine.reply import Expectation
from foreword.engine.trie import Trie
from foreword.language import Language
from foreword.model.distribution import Distribution
from foreword.text import DATE, NUMBER

_LIKELY_NUMBER = 0.12
_LIKELY_DATE = 0.06


class Expectations:
    def __init__(self, trie: Trie, language: Language) -> None:
        def numbers(*tokens: str) -> list[int]:
            return sorted(set(map(trie.find, tokens)) - {-1})

        self._dates = numbers(DATE, *language.months)
        # A model made for speech has no digits: it spells its numbers out.
        self._numbers = numbers(NUMBER) or numbers(*language.numbers)

    def after(self, distribution: Distribution) -> Expectation:
        date, number = distribution.total(self._dates), distribution.total(self._numbers)
        if date >= _LIKELY_DATE and date >= number / 2:
            return Expectation.DATE
        return Expectation.NUMBER if number >= _LIKELY_NUMBER else Expectation.WORD
