"""One person's sentences as arrays, and the words that they make likely after a context.

A profile is small, so scanning it for each word is quick, and takes a tenth of the memory that
tables of its phrases would.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from foreword.engine.fitted import FITTED
from foreword.learning.favourites import Favourites
from foreword.learning.sentences import is_stored_emoji
from foreword.sorted_words import place_of
from foreword.text import EMOJI, LEADING_MARKS, START


def _share(tokens_before: int, evidence: float) -> float:
    """What one use adds to a word's probability after a context that has this weight of uses.

    In all they add at most the context's `strength`, and half of that at `half_evidence`.
    """
    fitted: dict[str, float] = FITTED["profile"]
    half = fitted[f"half_evidence_{tokens_before}"]
    return fitted[f"strength_{tokens_before}"] / (evidence + half)


class Profile:
    def __init__(self, sentences: Sequence[str]) -> None:
        """`sentences` are as `sentences_of` made them, oldest first."""
        items = "".join(sentences).split(" ")[1:]
        kinds = {item: number for number, item in enumerate(dict.fromkeys(items))}
        by_kind = np.fromiter(map(kinds.__getitem__, items), np.int32, len(items))
        stored = [item.split("\t") for item in kinds]
        pairs = [[EMOJI, ""] if is_stored_emoji(pair[0]) else pair for pair in stored]
        self.tokens = sorted({token for token, _ in pairs})
        numbers = {token: number for number, token in enumerate(self.tokens)}
        token_of_kind = np.array([numbers[token] for token, _ in pairs], np.int32)
        self._stream = token_of_kind.take(by_kind)

        ages = np.arange(len(sentences), dtype=np.float32)[::-1]  # In sentences.
        lengths = np.array([sentence.count(" ") for sentence in sentences], np.intp)
        is_word = np.array([bool(spelling) for _, spelling in pairs], bool).take(by_kind)
        self._weights = np.repeat(0.5 ** (ages / FITTED["profile"]["half_life"]), lengths)
        self._word_weights = self._weights * is_word
        self.word_uses = np.bincount(self._stream, is_word, len(self.tokens)).astype(np.int32)
        alone = np.bincount(self._stream, self._word_weights, len(self.tokens))
        self.alone = alone * _share(0, alone.sum())
        self.spellings = self._usual_spellings(pairs, by_kind)
        self.favourites = Favourites(self._emoji_uses(stored, by_kind))
        self.nbytes = 12 * len(items) + 300 * len(self.tokens) + self.favourites.nbytes + 1000

    def _emoji_uses(
        self, stored: list[list[str]], by_kind: NDArray[np.int32]
    ) -> Iterator[tuple[str, str, float]]:
        """Each with the word that it follows, past any marks but not past a gap or a start."""
        is_emoji = np.array([is_stored_emoji(token) for token, _ in stored], bool)
        stops = np.array([bool(word) or token in ("", START) for token, word in stored], bool)
        last_stop = np.maximum.accumulate(np.arange(len(by_kind)) * stops.take(by_kind))
        for at in np.flatnonzero(is_emoji.take(by_kind)).tolist():
            token, spelling = stored[by_kind[last_stop[at]]]
            emoji = stored[by_kind[at]][0].removeprefix(EMOJI)
            yield token if spelling else "", emoji, self._weights.item(at)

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
        return int(self.word_uses[at]) if at >= 0 else 0

    def added(self, history: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The words that have followed these tokens, and what that adds to their `alone`."""
        added = np.zeros(len(self.tokens))
        stream = self._stream
        places = None
        for back, token in enumerate(reversed(history[-2:]), 1):
            number = place_of(self.tokens, token) if token else -1
            if places is None:
                places = np.flatnonzero(stream[:-1] == number) + 1
            else:
                places = places[(places >= back) & (stream.take(places - back) == number)]
            if not len(places):
                break
            share = _share(back, self._weights.take(places).sum())
            np.add.at(added, stream.take(places), self._word_weights.take(places) * share)
        words = added.nonzero()[0]
        return words, added.take(words)

    def phrases(self, skip: int = 0) -> Iterator[tuple[str, int, float]]:
        """Emoji, and runs of up to three tokens that end in a word: text, uses, weight.

        The heaviest come first.
        """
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
        emoji = self.favourites.phrases()
        totals = np.append(np.bincount(which, np.concat(weights)), [each[2] for each in emoji])
        written = ["", *(self.spellings.get(token, token) for token in self.tokens)]

        def phrase(at: int) -> tuple[str, int, float]:
            if at >= len(distinct):
                return emoji[at - len(distinct)]
            head, last = divmod(distinct.item(at), base)
            text = f"{written[head // base]} {written[head % base]} {written[last]}"
            return text.lstrip(), uses.item(at), totals.item(at)

        return map(phrase, np.argsort(-totals, kind="stable")[skip:].tolist())
