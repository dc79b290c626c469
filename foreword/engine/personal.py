"""A profile as a source of words."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from foreword.engine.cursor import Cursor
from foreword.engine.model import Model
from foreword.engine.own_words import OwnWords
from foreword.engine.source import Source
from foreword.engine.trie import Mask, Trie
from foreword.learning.profile import Profile
from foreword.model.codec import Codec
from foreword.model.distribution import Distribution, Layout, Row


class Personal(Profile):
    """A profile that can be searched beside any model."""

    def __init__(self, sentences: Sequence[str]) -> None:
        super().__init__(sentences)
        self._codec, self._layout = Codec(len(self.tokens)), Layout(self.tokens)
        self._alone = Distribution(self._row(np.arange(len(self.tokens)), self.alone, 1))
        # A word that was used once may have had a capital by chance.
        self._usual = {token: s for token, s in self.spellings.items() if self.uses(token) > 1}
        self._latest: tuple[list[str], Distribution, float] | None = None
        self._tries: WeakKeyDictionary[Model, Trie] = WeakKeyDictionary()

    def source(self, cursor: Cursor) -> tuple[Source, float]:
        """What it adds to each word's probability at a cursor, and the sum of that."""
        model = cursor.model
        history = model.reader.as_typed(cursor.context)
        if not self._latest or self._latest[0] != history:
            words, added = self.added(history)
            row = self._row(words, added + self.alone.take(words), 2)
            total = float(self.alone.sum() + added.sum())
            self._latest = history, Distribution(row, self._alone), total
        if model not in self._tries:
            self._tries[model] = self._trie(model)
        _, distribution, total = self._latest
        owner = OwnWords(cursor, self._usual, self.uses(cursor.token) > 1)
        return Source(owner, self._tries[model], distribution, model.errors, cursor.token), total

    def _trie(self, model: Model) -> Trie:
        """A word that the model would not suggest needs two uses, since one may be a typo."""
        blocked = model.block_list.blocked_among(self.tokens)
        offered = [
            token not in blocked and (uses > 1 or (uses == 1 and model.offers(token)))
            for token, uses in zip(self.tokens, self.word_uses.tolist(), strict=True)
        ]
        mask = bytes(Mask.OFFERED.value * each for each in offered)
        return Trie(self.tokens, self._alone, mask, bytes(len(mask)))

    def _row(self, words: NDArray[np.intp], probabilities: NDArray[np.float64], order: int) -> Row:
        return Row(self._codec.encode(words, probabilities).tobytes(), self._layout, 1.0, order)
