"""Weighing the language model against a slip, and deciding when to apply a word on space."""

from bisect import bisect_left
from collections.abc import Collection, Sequence

from foreword.model.distribution import Distribution, Scored
from foreword.model.header import Trait, Vocabulary
from foreword.ranking.slips import MISSING, Slips

# A completion that was on the bar a key or two ago, or is typed in full, has had its chance. It
# defends its slot against a correction with only this share of its score.
_HAD_ITS_CHANCE = 0.01
# Below this share of the best completion a correction is noise, whatever else is on the bar.
_NOISE = 0.001
# The most that a context is expected to multiply a word's probability by. It spares most
# keystrokes most of the search.
_LIFT = 100
_LIFT_UNFINISHED = 20
# Four letters that lead to a word this likely are no slip, though they may lack an accent.
_WELL_EXPLAINED = 5e-3
_NOTHING_LIKELY = 1e-9  # Only then are two slips considered.

_UNLISTED_WORD = 2e-9  # The probability of one right word that neither model nor dictionary has.
_MEANT_AFTER_ALL = 0.01  # What passes for a misspelling may be slang, or another country's.
_BENEFIT_OF_DOUBT = 1.5  # A wrong correction costs more than a missed one.
_SURE = 0.7


class Corrector:
    def __init__(self, vocabulary: Vocabulary, slips: Slips) -> None:
        self._vocabulary = vocabulary
        self._slips = slips
        self._other_words = vocabulary.other_words.split("\n")

    def add_to(
        self,
        bar: list[Scored],
        slots: int,
        prefix: str,
        distribution: Distribution,
        weights: Sequence[float],
        offered: Collection[int],
        excluded: Collection[int],
    ) -> tuple[list[Scored], list[Scored]]:
        """The bar with the corrections that earn a slot, and all whole words that were weighed."""
        leader = floor = last = 0.0
        if bar:
            leader = bar[0][0]
            floor = last = leader * _NOISE
        if len(bar) == slots and bar[-1][0] > floor:
            last = weakest = bar[-1][0]
            for score, word, _ in bar[1:]:
                if word in offered:
                    weakest = min(weakest, score * _HAD_ITS_CHANCE)
            floor = max(floor, weakest)

        may_slip = len(prefix) > 1 and (len(prefix) < 4 or leader < _WELL_EXPLAINED)
        words, prefixes = self._slips.near(prefix, may_slip)
        if floor < _NOTHING_LIKELY and len(prefix) > 3:
            words = sorted(words + self._slips.far(prefix), reverse=True)
        finished = []
        for promise, chance, word in words:
            if promise * _LIFT <= floor:
                break
            probability, _, order = distribution.score(word)
            if (score := probability * weights[word] * chance) > floor and word not in excluded:
                finished.append((score, word, order))
        found = finished
        for promise, chance, low, high in prefixes:
            if promise * _LIFT_UNFINISHED > last < chance:
                top = distribution.top(low, high, slots, weights, last / chance, excluded)
                found = found + [(score * chance, word, order) for score, word, order in top]
        if not found:
            return bar, finished

        found = sorted(found, reverse=True)
        claims = [score * _HAD_ITS_CHANCE if word in offered else score for score, word, _ in bar]
        if bar and bar[0] > found[0]:
            claims[0] = bar[0][0]  # The leader stays, so that the bar does not jump.
        contest = list(zip(claims, bar, strict=True))
        taken = {word for _, word, _ in bar}
        for scored in found:
            if scored[1] not in taken and not self._vocabulary.tokens[scored[1]].startswith(prefix):
                taken.add(scored[1])
                contest.append((scored[0], scored))
        contest.sort(reverse=True)
        return sorted([scored for _, scored in contest[:slots]], reverse=True), finished

    def is_sure(
        self,
        bar: list[Scored],
        finished: list[Scored],
        prefix: str,
        distribution: Distribution,
        name_like: bool,
    ) -> bool:
        """Whether someone who now presses space meant the bar's first word, not what they typed."""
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
            word: score * MISSING
            for score, word, _ in bar
            if word < len(vocabulary.tokens) and vocabulary.tokens[word][:-1] == prefix
        }
        for score, word, _ in finished:
            meant[word] = max(score, meant.get(word, 0))
        total = sum(meant.values()) + as_typed * _BENEFIT_OF_DOUBT
        if meant.get(bar[0][1], 0) < _SURE * total:
            return False
        at = bisect_left(self._other_words, prefix)
        return self._other_words[at : at + 1] != [prefix]
