"""The neural model's part in an answer."""

import asyncio
from collections.abc import Iterable
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from foreword.engine.context import TEXT_WINDOW
from foreword.engine.cursor import Cursor
from foreword.engine.model import Model
from foreword.model.distribution import Distribution
from foreword.model.ngrams import NgramModel
from foreword.neural import load_model
from foreword.neural.mixing import Mixed, Mixer
from foreword.neural.scheduler import Scheduler
from foreword.text import MAX_WORD_LENGTH
from foreword_service.models.catalog import Served
from foreword_service.telemetry.logs import log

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
        for model, _ in models:
            if self.applies_to(model):
                self._mixer(model.ngrams)

    def applies_to(self, model: Model) -> bool:
        return model.language.code == self._language

    async def mixed(
        self, version: str, cursor: Cursor, replying_to: str, deadline: float | None
    ) -> Distribution | None:
        """The cursor's n-grams with the neural model mixed in. None if that is late or has failed.

        `deadline` is by the loop's clock. With none, only a pass that is already done counts.
        """
        context = cursor.context
        # It stays the same through a word, however the window moves.
        before = context.before[MAX_WORD_LENGTH - TEXT_WINDOW :]
        prompt = f"{replying_to[-TEXT_WINDOW:]}\n{before}" if replying_to else before
        # A prompt alone does not say where the message being answered ends.
        tag = version, context.history
        mixed = self._scheduler.cached(prompt, tag)
        if not mixed and deadline is not None and context.ngrams:
            self._last_request = asyncio.get_running_loop().time()
            finish = partial(self._mix, cursor.model.ngrams, context.ngrams, prompt)
            try:
                mixed = await self._scheduler.request(prompt, tag, finish, deadline)
            except Exception as error:
                # Its message may quote what was typed.
                log.error("neural pass failed", error=type(error).__name__)
        return mixed.distribution if mixed else None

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
