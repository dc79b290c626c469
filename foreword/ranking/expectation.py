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
_FEW_DIGITS = 0.008
_NO_MONTH = 0.0002

_WORD = Expectation.WORD


class Expecter:
    def __init__(self, vocabulary: Vocabulary, language: Language, cost_mask: int) -> None:
        def numbers(*tokens: str) -> set[int]:
            return {vocabulary.find(token) for token in tokens} - {-1}

        self._dates = numbers(DATE, *language.months)
        # A model made for speech has no digits: it spells its numbers out.
        spelled = () if numbers(NUMBER) else language.numbers
        self._digits = list(numbers(NUMBER, DATE)) if numbers(NUMBER) else []
        months = numbers(*language.months) or numbers(NUMBER)
        self._month = min(months, key=lambda m: vocabulary.unigrams[m] & cost_mask, default=0)
        self._weights = array("f", bytes(4 * len(vocabulary.tokens)))
        for number in self._dates | numbers(NUMBER, *spelled):
            self._weights[number] = 1

    def expects(self, distribution: Distribution) -> Expectation:
        # Wherever months are likely, digits and the commonest month are not far off. Ruling those
        # out spares nine words in ten the whole sum.
        score = distribution.score
        if self._digits:
            digits = max(score(self._digits[0]), score(self._digits[-1]))[0]
            if digits < _FEW_DIGITS or (
                digits < _LIKELY_DATE and score(self._month)[0] < _NO_MONTH
            ):
                return _WORD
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
