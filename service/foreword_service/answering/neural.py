"""The neural model's part in an answer."""

from collections.abc import Iterable, Mapping
from functools import partial
from weakref import WeakKeyDictionary

from foreword.engine.cursor import Cursor
from foreword.engine.model import Model
from foreword.model.distribution import Distribution
from foreword.model.ngrams import NgramModel
from foreword.neural import load_model
from foreword.neural.mixing import Floats, Mixed, Mixer, Prompt
from foreword.neural.primers import default_primer
from foreword.neural.scheduler import Scheduler
from foreword_service.models.catalog import Served
from foreword_service.telemetry.logs import log

_SHORT_QUEUE = 6  # Behind more passes than this, a guess at the next word would come too late.


class Neural:
    def __init__(
        self, name: str, language: str, primers: Mapping[str, str], models: Iterable[Served]
    ) -> None:
        """Blocks until the model is ready to be mixed with each of `models` in its language.

        `primers` has the text of each that an operator gave, by the name of its n-gram model.
        """
        self._model = load_model(name)
        self._language = language
        self._default_primer = self._model.read_primer(default_primer(language))
        self._primers = {name: self._model.read_primer(text) for name, text in primers.items()}
        self._scheduler: Scheduler[Mixed] = Scheduler(self._model)
        self._mixers: WeakKeyDictionary[NgramModel, Mixer] = WeakKeyDictionary()
        for model, _ in models:
            if self.applies_to(model):
                self._mixer(model.ngrams)

    def applies_to(self, model: Model) -> bool:
        return model.language.code == self._language

    async def mixed(
        self, name: str, version: str, cursor: Cursor, replying_to: str, deadline: float | None
    ) -> Distribution | None:
        """The cursor's n-grams with the neural model mixed in. None if that is late or has failed.

        `deadline` is by the loop's clock. With none, only a pass that is already done counts.
        """
        context, primer = cursor.context, self._primers.get(name, self._default_primer)
        prompt = Prompt.of(context.before, replying_to)
        tag = version, context.history, prompt
        mixed = self._scheduler.cached(primer, prompt.text, tag)
        if not mixed and deadline is not None and context.ngrams:
            finish = partial(self._mix, cursor.model.ngrams, context.ngrams, prompt)
            try:
                mixed = await self._scheduler.request(primer, prompt.text, tag, finish, deadline)
            except Exception as error:
                # Its message may quote what was typed.
                log.error("neural pass failed", error=type(error).__name__)
        return mixed.distribution if mixed else None

    @property
    def has_room(self) -> bool:
        return self._scheduler.queued < _SHORT_QUEUE

    async def close(self) -> None:
        await self._scheduler.close()

    def _mix(
        self, model: NgramModel, ngrams: Distribution, prompt: Prompt, tokens: Floats
    ) -> Mixed:
        return self._mixer(model).mix(ngrams, prompt, tokens)

    def _mixer(self, model: NgramModel) -> Mixer:
        """After a reload this runs on the scheduler's thread, and answers are late meanwhile."""
        if model not in self._mixers:
            self._mixers[model] = Mixer(model, self._model)
        return self._mixers[model]
