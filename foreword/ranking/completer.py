"""The model's own bar for a prefix: its completions, and the corrections that earn a slot."""

from collections import deque
from collections.abc import Collection, Sequence

from foreword.model.distribution import Distribution, Scored
from foreword.model.ngrams import NgramModel
from foreword.ranking.corrections import IN_DICTIONARY, NOISE, Corrector
from foreword.ranking.prefixes import Prefix, Prefixes

# Plain tuples, as one is made for every key. The bar; the whole-word corrections that were
# weighed; the completions alone; and the words that this bar and those at the letters before it
# have offered.
ModelBar = tuple[list[Scored], Sequence[Scored], list[Scored], list[int]]

_Key = tuple[str, int, int]  # The prefix, the slots, and which weights.

_SLOTS_NOTED = 40_000  # A few seconds of a busy worker's bars.


class Completer:
    def __init__(
        self,
        model: NgramModel,
        prefixes: Prefixes,
        allowed: Sequence[float],
        corrector: Corrector | None,
    ) -> None:
        judged = model.vocabulary.other_words and not model.description.closed_vocabulary
        self._traits = model.vocabulary.traits if judged else b""
        self._prefixes = prefixes
        self._allowed = allowed
        self._corrector = corrector
        self._noted: deque[tuple[dict[object, ModelBar], _Key]] = deque()
        self._room = _SLOTS_NOTED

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
                self._prefixes.get(shorter), slots, distribution, earlier_weights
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
        # Else a spare slot goes to whatever a corpus once ran together, as "lookingfoward".
        if text and bar and self._traits and bar[-1][0] < (noise := bar[0][0] * NOISE):
            bar = [each for each in bar if each[0] >= noise or self._is_listed(each[1])]
        for scored in bar:
            offered.append(scored[1])
        found = (bar, finished, completions, offered)
        if not excluded:
            notes[key] = found
            self._noted.append((notes, key))
            self._room -= slots
            while self._room < 0:
                notes, key = self._noted.popleft()
                del notes[key]
                self._room += key[1]
        return found

    def _is_listed(self, word: int) -> bool:
        return bool(self._traits[word] & IN_DICTIONARY)
