"""Whether a number or a date is likely next."""

from array import array

from foreword.language import Language
from foreword.model.distribution import Distribution
from foreword.model.header import Vocabulary
from foreword.ranking.types import Expectation
from foreword.text import DATE, NUMBER

_LIKELY_NUMBER = 0.12
_LIKELY_DATE = 0.06
_NEGLIGIBLE = 0.004

_WORD = Expectation.WORD


class Expecter:
    def __init__(self, vocabulary: Vocabulary, language: Language) -> None:
        def numbers(*tokens: str) -> set[int]:
            return {vocabulary.find(token) for token in tokens} - {-1}

        self._dates = numbers(DATE, *language.months)
        # A model made for speech has no digits: it spells its numbers out.
        spelled = () if numbers(NUMBER) else language.numbers
        self._digits = numbers(NUMBER, DATE) if numbers(NUMBER) else set()
        self._weights = array("f", bytes(4 * len(vocabulary.tokens)))
        for number in self._dates | numbers(NUMBER, *spelled):
            self._weights[number] = 1

    def expects(self, distribution: Distribution) -> Expectation:
        # Wherever a month is likely, so are digits, and those take fewer look-ups to rule out.
        for digits in self._digits:
            if distribution.score(digits)[0] >= _NEGLIGIBLE * 2:
                return self._weigh(distribution)
        return _WORD if self._digits else self._weigh(distribution)

    def _weigh(self, distribution: Distribution) -> Expectation:
        date = number = 0.0
        weights = self._weights
        for probability, word, _ in distribution.top(0, len(weights), 50, weights, _NEGLIGIBLE):
            if word in self._dates:
                date += probability
            else:
                number += probability
        if date >= _LIKELY_DATE and date >= number / 2:
            return Expectation.DATE
        return Expectation.NUMBER if number >= _LIKELY_NUMBER else _WORD
