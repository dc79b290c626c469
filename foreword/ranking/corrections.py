"""Weighing the language model against a slip, and deciding when to apply a word on space."""

from collections.abc import Sequence

from foreword.model.distribution import Distribution, Scored
from foreword.model.header import Trait, Vocabulary
from foreword.ranking.slips import LEFT_OFF, MISSING, Slips

# A correction below this share of the best completion is noise, even with a slot free.
_WORTH_SHOWING = 0.02
# The most that a context is expected to multiply a word's probability by. It spares most
# keystrokes most of the search.
_LIFT = 300
# People mend a slip when they see it, so an unfinished word with one is the rarer case.
_UNFINISHED = 0.1
_RANGES_SEARCHED = 4

_UNLISTED_WORD = 2e-9  # The probability of one right word that neither model nor dictionary has.
_MEANT_AFTER_ALL = 0.015  # What passes for a misspelling may be slang, or another country's.
_BENEFIT_OF_DOUBT = 3  # A wrong correction costs more than a missed one.
_SURE = 0.8


class Corrector:
    def __init__(self, vocabulary: Vocabulary, slips: Slips) -> None:
        self._vocabulary = vocabulary
        self._slips = slips

    def correct(
        self,
        prefix: str,
        distribution: Distribution,
        weights: Sequence[float],
        scores: Sequence[float],
        count: int,
    ) -> tuple[list[Scored], list[Scored]]:
        """The words that could join a bar with these `scores`: finished ones, and unfinished."""
        floor = scores[0] * _WORTH_SHOWING if scores else 0.0
        if len(scores) >= count:
            floor = max(floor, scores[count - 1])
        finished: list[Scored] = []
        unfinished: list[Scored] = []
        ranges = _RANGES_SEARCHED
        for promise, chance, word, low, high in self._slips.near(prefix):
            if promise * _LIFT <= floor:
                break
            if word >= 0 and (len(prefix) > 1 or chance == LEFT_OFF):
                probability, _, order = distribution.score(word)
                if (score := probability * weights[word] * chance) > floor:
                    finished.append((score, word, order))
            if chance < LEFT_OFF:
                if len(prefix) < 3:
                    continue
                chance *= _UNFINISHED
                promise *= _UNFINISHED
            if ranges and high - low > (word >= 0) and promise * _LIFT > floor and chance > floor:
                ranges -= 1
                top = distribution.top(low + (word >= 0), high, count, weights, floor / chance)
                unfinished += [(score * chance, word, order) for score, word, order in top]
        if len(prefix) > 3 and floor < 1e-8:
            for chance, word in self._slips.far(prefix):
                probability, _, order = distribution.score(word)
                if (score := probability * weights[word] * chance) > floor:
                    finished.append((score, word, order))
        return finished, unfinished

    def is_sure(
        self,
        prefix: str,
        word: int,
        finished: list[Scored],
        completions: list[Scored],
        distribution: Distribution,
        name_like: bool,
    ) -> bool:
        """Whether someone who now presses space meant `word` and not what they typed."""
        vocabulary = self._vocabulary
        typed = vocabulary.find(prefix)
        traits = vocabulary.traits[typed] if typed >= 0 else 0
        if traits & Trait.IN_DICTIONARY:
            return False
        as_typed = distribution.score(typed)[0] if typed >= 0 else _UNLISTED_WORD
        if traits & Trait.MISSPELT:
            as_typed *= _MEANT_AFTER_ALL
        elif name_like or not vocabulary.other_words:
            return False  # Only a dictionary can tell a slip from a word that the corpus lacked.
        meant = {
            number: score * MISSING
            for score, number, _ in completions
            if len(vocabulary.tokens[number]) == len(prefix) + 1
        }
        for score, number, _ in finished:
            meant[number] = max(score, meant.get(number, 0))
        total = sum(meant.values()) + as_typed * _BENEFIT_OF_DOUBT
        return meant.get(word, 0) >= _SURE * total and f"\n{prefix}\n" not in vocabulary.other_words
