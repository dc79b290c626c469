"""One person's sentences as arrays, and the words that they make likely after a context.

A profile is small, so scanning it for each word is quick, and takes a tenth of the memory that
tables of its phrases would.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from foreword.ranking.context import Context
from foreword.ranking.types import Hint
from foreword.sorted_words import place_of, range_of
from foreword.text import LEADING_MARKS, START

_HALF_LIFE = 500  # In sentences.
# For words alone, after one token, and after two: the most that they add to the model's
# probabilities, and the weight of evidence at which they add half of that.
_STRENGTH = (0.35, 0.9, 1.5)
_HALF_CONVINCED = (300, 4, 2)
_SPARE_HINTS = 7  # The model's opinion reorders them, and some may be blocked.


class Profile:
    def __init__(self, sentences: Sequence[str]) -> None:
        """`sentences` are as `sentences_of` made them, oldest first."""
        items = "".join(sentences).split(" ")[1:]
        kinds = {item: number for number, item in enumerate(dict.fromkeys(items))}
        by_kind = np.fromiter(map(kinds.__getitem__, items), np.int32, len(items))
        pairs = [item.split("\t") for item in kinds]
        self.tokens = sorted({token for token, _ in pairs})
        numbers = {token: number for number, token in enumerate(self.tokens)}
        token_of_kind = np.array([numbers[token] for token, _ in pairs], np.int32)
        self._stream = token_of_kind.take(by_kind)

        ages = np.arange(len(sentences), dtype=np.float32)[::-1]
        lengths = np.array([sentence.count(" ") for sentence in sentences], np.intp)
        is_word = np.array([bool(spelling) for _, spelling in pairs], bool).take(by_kind)
        self._weights = np.repeat(0.5 ** (ages / _HALF_LIFE), lengths)
        self._word_weights = self._weights * is_word
        self._uses = np.bincount(self._stream, is_word, len(self.tokens)).astype(np.int32)
        alone = np.bincount(self._stream, self._word_weights, len(self.tokens))
        self._alone = alone * _STRENGTH[0] / (alone.sum() + _HALF_CONVINCED[0])
        self._spellings = self._usual_spellings(pairs, by_kind)
        self._latest: tuple[tuple[str, ...], NDArray[np.float64], float] | None = None
        self.nbytes = 12 * len(items) + 150 * len(self.tokens) + 1000

    def _usual_spellings(
        self, pairs: list[list[str]], by_kind: NDArray[np.int32]
    ) -> dict[str, str]:
        """Those with capitals. A sentence's first word says nothing, unless it has one inside."""
        opens = np.array([token == START or token in LEADING_MARKS for token, _ in pairs], bool)
        inside = np.bincount(by_kind[1:], self._weights[1:] * ~opens.take(by_kind[:-1]), len(pairs))
        usual = {}
        for weight, (token, spelling) in sorted(zip(inside.tolist(), pairs, strict=True)):
            if weight or not spelling.istitle():
                usual[token] = spelling
        return {token: spelling for token, spelling in usual.items() if spelling not in ("", "=")}

    def uses(self, token: str) -> int:
        at = place_of(self.tokens, token)
        return int(self._uses[at]) if at >= 0 else 0

    def after(self, context: Context, is_common: Callable[[str], bool]) -> Personal:
        """`is_common` says whether the model would suggest a word by itself."""
        history = tuple(token.typed for token in context.sentence[-2:])
        if self._latest is None or self._latest[0] != history:
            added = self._added(history)
            self._latest = history, added, float(added.sum())
        return Personal(self, self._latest[1], self._latest[2], is_common)

    def _added(self, history: tuple[str, ...]) -> NDArray[np.float64]:
        added: NDArray[np.float64] = self._alone.copy()
        stream = self._stream
        places = None
        for back, token in enumerate(reversed(history), 1):
            number = place_of(self.tokens, token) if token else -1
            if places is None:
                places = np.flatnonzero(stream[:-1] == number) + 1
            else:
                places = places[(places >= back) & (stream.take(places - back) == number)]
            if not len(places):
                break
            share = _STRENGTH[back] / (self._weights.take(places).sum() + _HALF_CONVINCED[back])
            np.add.at(added, stream.take(places), self._word_weights.take(places) * share)
        return added

    def hint(self, number: int, added: float, is_common: Callable[[str], bool]) -> Hint | None:
        token, uses = self.tokens[number], self._uses[number]
        if not added or (uses < 2 and not is_common(token)):
            return None  # Once may be a typo.
        return Hint(token, self._spellings.get(token, "") if uses > 1 else "", added)

    def phrases(self, skip: int = 0) -> Iterator[tuple[str, int, float]]:
        """Runs of up to three tokens that end in a word, heaviest first: text, uses, weight."""
        # A run is one number, whose digits are its tokens: 0 where the run is shorter.
        base, stream = len(self.tokens) + 1, self._stream.astype(np.int64) + 1
        gap, start = (place_of(self.tokens, token) + 1 for token in ("", START))
        ends = np.flatnonzero(self._word_weights)
        runs, weights = [stream[ends]], [self._word_weights[ends]]
        for back in (1, 2):
            grows = (
                (ends >= back) & (stream[ends - back] != gap) & (stream[ends - back + 1] != start)
            )
            ends = ends[grows]
            runs.append(runs[-1][grows] + stream[ends - back] * base**back)
            weights.append(weights[-1][grows])
        distinct, which, uses = np.unique(np.concat(runs), return_inverse=True, return_counts=True)
        totals = np.bincount(which, np.concat(weights))
        written = ["", *(self._spellings.get(token, token) for token in self.tokens)]

        def phrase(at: int) -> tuple[str, int, float]:
            head, last = divmod(distinct.item(at), base)
            text = f"{written[head // base]} {written[head % base]} {written[last]}"
            return text.lstrip(), uses.item(at), totals.item(at)

        return map(phrase, np.argsort(-totals, kind="stable")[skip:].tolist())


class Personal:
    """A profile in one context, as a source for ranking."""

    def __init__(
        self,
        profile: Profile,
        added: NDArray[np.float64],
        mass: float,
        is_common: Callable[[str], bool],
    ) -> None:
        self._profile = profile
        self._added = added
        self.mass = mass
        self._is_common = is_common

    def hints(self, prefix: str, count: int) -> list[Hint]:
        low, high = range_of(self._profile.tokens, prefix)
        added = self._added[low:high]
        count += _SPARE_HINTS
        best = (
            added.argpartition(-count)[-count:].tolist()
            if len(added) > count
            else range(len(added))
        )
        hints = (self._profile.hint(low + at, added.item(at), self._is_common) for at in best)
        return [hint for hint in hints if hint]

    def knows(self, token: str) -> bool:
        return self._profile.uses(token) > 1
