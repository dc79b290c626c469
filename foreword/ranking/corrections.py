"""Weighing the language model against a slip, and deciding when to apply a word on space."""

from collections.abc import Collection, Sequence

from foreword.model.distribution import Distribution, Scored
from foreword.model.header import Trait, Vocabulary
from foreword.ranking.prefixes import Prefix
from foreword.ranking.slips import MISSING, Candidate, Slips
from foreword.sorted_words import place_of

# A completion that was on the bar a key or two ago, or is typed in full, has had its chance. It
# defends its slot against a correction with only this share of its score.
_HAD_ITS_CHANCE = 0.01
# Below this share of the best completion a correction is noise, whatever else is on the bar.
NOISE = 0.001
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

IN_DICTIONARY, _MISSPELT = int(Trait.IN_DICTIONARY), int(Trait.MISSPELT)  # A flag's & is slow.


class Corrector:
    def __init__(self, vocabulary: Vocabulary, slips: Slips) -> None:
        self._vocabulary = vocabulary
        self._slips = slips
        self._other_words = vocabulary.other_words.split("\n")

    def add_to(
        self,
        bar: list[Scored],
        slots: int,
        prefix: Prefix,
        distribution: Distribution,
        weights: Sequence[float],
        offered: Collection[int],
        excluded: Collection[int],
    ) -> tuple[list[Scored], list[Scored]]:
        """The bar with the corrections that earn a slot, and all whole words that were weighed."""
        leader = bar[0][0] if bar else 0.0
        letters = len(prefix.text)
        words: Sequence[Candidate]
        explained = letters > 3 and leader >= _WELL_EXPLAINED
        words, prefixes = prefix.near_faithful if explained else prefix.near
        # To earn a slot, a whole word must beat `floor`, and an unfinished one `last`.
        floor = last = leader * NOISE
        if len(bar) == slots and bar[-1][0] > floor:
            last = weakest = bar[-1][0]
            for score, word, _ in bar[1:]:
                if (word in offered or word == prefix.word) and score * _HAD_ITS_CHANCE < weakest:
                    weakest = score * _HAD_ITS_CHANCE
            if weakest > floor:
                floor = weakest
        if floor < _NOTHING_LIKELY and letters > 3:
            words = sorted([*words, *self._slips.far(prefix.text)], reverse=True)

        finished = []
        for promise, chance, word in words:
            if promise * _LIFT <= floor:
                break
            probability, _, order = distribution.score(word)
            if (score := probability * weights[word] * chance) > floor and word not in excluded:
                finished.append((score, word, order))
        found = finished.copy()
        for promise, chance, low, high in prefixes:
            if promise * _LIFT_UNFINISHED <= last:
                break
            if last < chance:
                top = distribution.top(low, high, slots, weights, last / chance, excluded)
                found += [(score * chance, word, order) for score, word, order in top]
        return _contest(bar, found, slots, prefix, offered) if found else bar, finished

    def is_sure(
        self,
        bar: list[Scored],
        finished: Sequence[Scored],
        prefix: Prefix,
        distribution: Distribution,
        name_like: bool,
    ) -> bool:
        """Whether someone who now presses space meant the bar's first word, not what they typed."""
        vocabulary, typed = self._vocabulary, prefix.word
        traits = vocabulary.traits[typed] if typed >= 0 else 0
        if traits & IN_DICTIONARY:
            return False
        if not traits & _MISSPELT and (name_like or not vocabulary.other_words):
            return False  # Only a dictionary can tell a slip from a word that the corpus lacked.
        meant = {
            word: score * MISSING
            for score, word, _ in bar
            if word < len(vocabulary.tokens) and vocabulary.tokens[word][:-1] == prefix.text
        }
        for score, word, _ in finished:
            meant[word] = max(score, meant.get(word, 0))
        if bar[0][1] not in meant:
            return False
        as_typed = distribution.score(typed)[0] if typed >= 0 else _UNLISTED_WORD
        if traits & _MISSPELT:
            as_typed *= _MEANT_AFTER_ALL
        total = sum(meant.values()) + as_typed * _BENEFIT_OF_DOUBT
        return meant[bar[0][1]] >= _SURE * total and place_of(self._other_words, prefix.text) < 0


def _contest(
    bar: list[Scored], found: list[Scored], slots: int, prefix: Prefix, offered: Collection[int]
) -> list[Scored]:
    """The completions and the corrections that have the strongest claims."""
    found.sort(reverse=True)
    claims, taken = [], set()
    for scored in found:
        word = scored[1]
        if not prefix.low <= word < prefix.high and word not in taken:
            taken.add(word)
            claims.append((scored[0], scored))
    if not claims:
        return bar
    for scored in bar:
        score, word, _ = scored
        # The leader stays, so that the bar does not jump.
        leads = scored is bar[0] and scored > found[0]
        had_its_chance = not leads and (word in offered or word == prefix.word)
        claims.append((score * _HAD_ITS_CHANCE if had_its_chance else score, scored))
    claims.sort(reverse=True)
    return sorted([scored for _, scored in claims[:slots]], reverse=True)
