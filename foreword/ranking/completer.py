"""The model's own bar for a prefix: its completions, and the corrections that earn a slot."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

from foreword.model.distribution import Distribution, Scored
from foreword.model.header import Vocabulary
from foreword.ranking.corrections import Corrector

# Plain tuples, as one is made for every key. The bar; the whole-word corrections that were
# weighed, or None if what was typed cannot be a slip; the completions alone; and the words that
# this bar and those at the letters before it have offered.
ModelBar = tuple[list[Scored], list[Scored] | None, list[Scored], list[int]]

_NOTES_HELD = 32


class Completer:
    def __init__(
        self,
        vocabulary: Vocabulary,
        allowed: Sequence[float],
        corrector: Corrector | None,
        is_meant: Callable[[str], bool],
    ) -> None:
        """`is_meant` tells what is never taken for a slip."""
        self._allowed = allowed
        self._corrector = corrector

        @lru_cache(16_384)
        def describe(prefix: str) -> tuple[int, int, bool, bool]:
            """Its range of words, whether the first is itself, and whether it may be a slip."""
            low, high = vocabulary.starting(prefix)
            in_full = low < high and vocabulary.tokens[low] == prefix
            return low, high, in_full, prefix[-1] != "'" and not is_meant(prefix)

        self._describe = describe

    def bar(
        self,
        prefix: str,
        slots: int,
        distribution: Distribution,
        weights: Sequence[float],
        excluded: Collection[int] = (),
    ) -> ModelBar:
        """It builds on the bar at the letter before, which typing has usually left in `notes`."""
        notes = distribution.notes
        key = (prefix, slots, id(weights))
        if not excluded and key in notes:
            noted: ModelBar = notes[key]
            return noted
        finished = None
        if prefix:
            low, high, in_full, may_be_slip = self._describe(prefix)
            earlier_weights = weights if prefix[1:] else self._allowed
            _, _, earlier, offered = notes.get(
                (prefix[:-1], slots, id(earlier_weights))
            ) or self.bar(prefix[:-1], slots, distribution, earlier_weights)
            # The best of a range are the best of any part that holds them all.
            bar = [scored for scored in earlier if low <= scored[1] < high]
            if len(bar) < slots == len(earlier) or excluded or earlier_weights is not weights:
                bar = distribution.top(low, high, slots, weights, 0.0, excluded)
            completions = bar
            if may_be_slip and self._corrector:
                spent = [*offered, low] if in_full else offered
                bar, finished = self._corrector.add_to(
                    bar, slots, prefix, distribution, weights, spent, excluded
                )
        else:
            completions = bar = distribution.top(0, len(weights), slots, weights, 0.0, excluded)
            offered = []
        found = (bar, finished, completions, offered + [scored[1] for scored in bar])
        if not excluded:
            if len(notes) >= _NOTES_HELD:
                notes.clear()
            notes[key] = found
        return found
