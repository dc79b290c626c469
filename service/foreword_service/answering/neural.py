"""The neural model's part in an answer."""

import asyncio
from collections.abc import Awaitable, Iterable
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from foreword.model.distribution import Distribution
from foreword.model.ngrams import NgramModel
from foreword.neural import load_model
from foreword.neural.mixing import Mixed, Mixer
from foreword.neural.scheduler import Scheduler
from foreword.ranking.context import TEXT_WINDOW, Cursor
from foreword.text import MAX_WORD_LENGTH
from foreword_service.models.catalog import Served

# Guessing at the next word's context is worth a pass only when nobody else needs one.
_IDLE_SECONDS = 0.12


class Neural:
    def __init__(self, name: str, language: str, models: Iterable[Served]) -> None:
        """Blocks until the model is ready to be mixed with each of `models` in its language."""
        self._model = load_model(name)
        self._language = language
        self._scheduler: Scheduler[Mixed] = Scheduler(self._model)
        self._mixers: WeakKeyDictionary[NgramModel, Mixer] = WeakKeyDictionary()
        self._last_request = 0.0
        for served in filter(self.applies_to, models):
            self._mixer(served.ranker.model)

    def applies_to(self, served: Served) -> bool:
        return served.ranker.language.code == self._language

    @staticmethod
    def prompt(replying_to: str, text: str, cursor: Cursor) -> str:
        """What the model reads. It stays the same through a word, however the window moves."""
        before = text[: len(text) - len(cursor.typed or "")][MAX_WORD_LENGTH - TEXT_WINDOW :]
        return f"{replying_to[-TEXT_WINDOW:]}\n{before}" if replying_to else before

    def held(self, served: Served, prompt: str, cursor: Cursor) -> Distribution | None:
        mixed = self._scheduler.cached(prompt, _tag(served, cursor))
        return mixed.distribution if mixed else None

    def request(
        self, served: Served, prompt: str, cursor: Cursor, ngrams: Distribution, deadline: float
    ) -> Awaitable[Mixed | None]:
        """None once the deadline, by the loop's clock, has passed or cannot be met."""
        self._last_request = asyncio.get_running_loop().time()
        finish = partial(self._mix, served.ranker.model, ngrams, prompt)
        return self._scheduler.request(prompt, _tag(served, cursor), finish, deadline)

    @property
    def idle(self) -> bool:
        return asyncio.get_running_loop().time() - self._last_request > _IDLE_SECONDS

    async def close(self) -> None:
        await self._scheduler.close()

    def _mix(
        self, model: NgramModel, ngrams: Distribution, prompt: str, tokens: NDArray[np.float32]
    ) -> Mixed:
        return self._mixer(model).mix(ngrams, prompt, tokens)

    def _mixer(self, model: NgramModel) -> Mixer:
        """After a reload this runs on the scheduler's thread, and answers are late meanwhile."""
        if model not in self._mixers:
            self._mixers[model] = Mixer(model, self._model)
        return self._mixers[model]


def _tag(served: Served, cursor: Cursor) -> tuple[str | int, ...]:
    """A prompt alone does not say where the message being answered ends."""
    return served.store.version, *cursor.context.history
