"""The model's own bar for a prefix: its completions, and the corrections that earn a slot."""

from collections.abc import Callable, Collection, Sequence

from foreword.model.distribution import Distribution, Scored
from foreword.ranking.corrections import Corrector
from foreword.ranking.prefixes import Prefix

# Plain tuples, as one is made for every key. The bar; the whole-word corrections that were
# weighed; the completions alone; and the words that this bar and those at the letters before it
# have offered.
ModelBar = tuple[list[Scored], Sequence[Scored], list[Scored], list[int]]

_NOTES_HELD = 32


class Completer:
    def __init__(
        self,
        get_prefix: Callable[[str], Prefix],
        allowed: Sequence[float],
        corrector: Corrector | None,
    ) -> None:
        self._get_prefix = get_prefix
        self._allowed = allowed
        self._corrector = corrector

    def bar(
        self,
        prefix: Prefix,
        slots: int,
        distribution: Distribution,
        weights: Sequence[float],
        excluded: Collection[int] = (),
    ) -> ModelBar:
        """It builds on the bar at the letter before, which typing has usually left in `notes`."""
        notes, text, low, high = distribution.notes, prefix.text, prefix.low, prefix.high
        key = (text, slots, id(weights))
        if not excluded and key in notes:
            noted: ModelBar = notes[key]
            return noted
        bar, offered, is_whole = [], [], False
        if text:
            shorter = text[:-1]
            earlier_weights = weights if shorter else self._allowed
            _, _, earlier, offered = notes.get((shorter, slots, id(earlier_weights))) or self.bar(
                self._get_prefix(shorter), slots, distribution, earlier_weights
            )
            # The best of a range are the best of any part that holds them all.
            if earlier_weights is weights and not excluded:
                for scored in earlier:
                    if low <= scored[1] < high:
                        bar.append(scored)
                is_whole = len(bar) == slots or len(earlier) < slots
        if not is_whole:
            bar = distribution.top(low, high, slots, weights, 0.0, excluded)
        completions, offered = bar, offered.copy()
        finished: Sequence[Scored] = ()
        if prefix.may_be_slip and self._corrector:
            bar, finished = self._corrector.add_to(
                bar, slots, prefix, distribution, weights, offered, excluded
            )
        for scored in bar:
            offered.append(scored[1])
        found = (bar, finished, completions, offered)
        if not excluded:
            if len(notes) >= _NOTES_HELD:
                notes.clear()
            notes[key] = found
        return found
