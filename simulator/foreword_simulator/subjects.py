"""What can be measured: a model in a service, a model file, or anyone's function."""

import asyncio
import os
import pkgutil
import signal
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol, cast

import regex

from foreword import Options, Policy, Predictor
from foreword.client import AsyncClient, Connection
from foreword.client import Options as RequestOptions
from foreword.errors import ForewordError
from foreword.keyboard import Tap
from foreword.model.file import ModelFile
from foreword.progress import progress
from foreword.v1.predictor_pb2 import ModelInfo, PredictResponse, Suggestion
from foreword_simulator.asking import Ask, Reply
from foreword_simulator.replay import Replay, Setup, Typist, replay
from foreword_simulator.words import WORD, fold

_MESSAGES_PER_TASK = 32
_CHARACTERS_PER_PROCESS = 20_000  # Fewer take less time to type than a process takes to start.
_word_being_typed = regex.compile(rf"(?r)(?:{WORD.pattern}['’]?)?").match


class Subject(Protocol):
    @property
    def name(self) -> str: ...

    def language(self) -> str:
        """The code of the language whose keyboard a sloppy typist has."""
        ...

    def replay[T](self, typist: Typist[T], messages: Sequence[str], setup: Setup) -> Replay[T]: ...


@dataclass(frozen=True)
class ServedModel:
    """A model that is asked over gRPC."""

    name: str
    connection: Connection
    loop: asyncio.Runner
    also_models: Sequence[str] = ()

    @property
    def options(self) -> RequestOptions:
        return {"also_models": self.also_models}

    def language(self) -> str:
        return self.loop.run(self._models())[self.connection.get("model", "default")].language

    def replay[T](self, typist: Typist[T], messages: Sequence[str], setup: Setup) -> Replay[T]:
        setup = replace(setup, options=setup.options | self.options)
        result = self.loop.run(replay(self.connection, typist, messages, setup))
        if self.also_models:  # A reply names only the first model's version.
            models = self.loop.run(self._models()).values()
            result.tally.model_versions |= {m.version for m in models if m.name in self.also_models}
        return result

    async def _models(self) -> dict[str, ModelInfo]:
        async with AsyncClient(**self.connection) as client:
            await client.suggest("", **self.options)  # The service words the refusal of a name.
            return {model.name: model for model in await client.list_models()}


@dataclass(frozen=True)
class LocalModel:
    """A model file that is asked with no server. By default it gets a process for each core."""

    name: str
    path: Path
    policy: Policy | None = None
    processes: int | None = None
    also: Sequence[Path] = ()

    def open(self) -> Predictor:
        return Predictor.open(self.path, self.policy, self.also)

    def language(self) -> str:
        return self.open().file.description.language

    def replay[T](self, typist: Typist[T], messages: Sequence[str], setup: Setup) -> Replay[T]:
        predictor = self.open()
        worthwhile = sum(map(len, messages)) // _CHARACTERS_PER_PROCESS
        processes = self.processes or min(os.process_cpu_count() or 1, worthwhile)
        if processes > 1:
            with ProcessPoolExecutor(processes, None, _start_worker, (self, setup)) as pool:
                type_one = partial(_type_in_worker, typist, setup)
                typed = pool.map(type_one, messages, chunksize=_MESSAGES_PER_TASK)
                result = _collect(typist, setup, typed, len(messages))
        else:
            result = _replay_here(_asking(predictor, setup), typist, messages, setup)
        files = predictor.file, *map(ModelFile, self.also)
        result.tally.model_versions |= {file.version for file in files}
        return result


@dataclass(frozen=True)
class Function:
    """Anyone's `function(text, count) -> list[str]`. It is called in this thread, key by key."""

    name: str
    function: Callable[[str, int], Sequence[str]]

    @classmethod
    def named(cls, name: str) -> Function:
        """The function that `MODULE:FUNCTION` names."""
        try:
            function = pkgutil.resolve_name(name)
        except Exception as error:
            raise ForewordError(f"Cannot import {name} as MODULE:FUNCTION: {error!r}") from error
        if not callable(function):
            raise ForewordError(f"{name} is no function; name one as MODULE:FUNCTION.")
        return cls(name, function)

    def language(self) -> str:
        return "en"

    def replay[T](self, typist: Typist[T], messages: Sequence[str], setup: Setup) -> Replay[T]:
        async def ask(text: str, excluded: Sequence[str], taps: Sequence[Tap]) -> Reply:
            unwanted = set(map(fold, excluded))
            words = self._call(text, setup.habits.slots + len(unwanted))
            wanted = [word for word in words if fold(word) not in unwanted][: setup.habits.slots]
            begun = match[0] if (match := _word_being_typed(text)) else ""
            return PredictResponse(suggestions=[Suggestion(text=w, replaces=begun) for w in wanted])

        return _replay_here(ask, typist, messages, setup)

    def _call(self, text: str, count: int) -> Sequence[str]:
        try:
            words = self.function(text, count)
        except Exception as error:
            raise ForewordError(f"{self.name}(text, count) raised {error!r}") from error
        if not isinstance(words, list | tuple) or not all(isinstance(w, str) for w in words):
            raise ForewordError(f"{self.name} must return a list of strings, not {words!r:.80}.")
        return words


def _asking(predictor: Predictor, setup: Setup) -> Ask:
    async def ask(text: str, excluded: Sequence[str], taps: Sequence[Tap]) -> Reply:
        habits = setup.habits
        options = Options(habits.slots, exclude=excluded, taps=taps, phrase=habits.takes_phrases)
        return predictor.bar(text, options)

    return ask


def _replay_here[T](
    ask: Ask, typist: Typist[T], messages: Sequence[str], setup: Setup
) -> Replay[T]:
    return _collect(typist, setup, map(partial(_type, ask, typist, setup), messages), len(messages))


def _type[T](ask: Ask, typist: Typist[T], setup: Setup, message: str) -> tuple[T, int]:
    """A transcript, and the number of requests that it took."""
    requests = 0

    def counting(text: str, excluded: Sequence[str], taps: Sequence[Tap]) -> Awaitable[Reply]:
        nonlocal requests
        requests += 1
        return ask(text, excluded, taps)

    # Nothing here waits, so the typist needs no event loop, and a predictor may run its own.
    try:
        cast(Coroutine[None, None, T], typist(message, counting, setup.habits)).send(None)
    except StopIteration as finished:
        return finished.value, requests
    raise AssertionError("A typist waited for something other than a reply.")


def _collect[T](
    typist: Typist[T], setup: Setup, typed: Iterable[tuple[T, int]], total: int
) -> Replay[T]:
    result = Replay(typist, setup)
    with progress("Typing", total, " messages") as bar:
        for transcript, requests in typed:
            result.transcripts.append(transcript)
            result.tally.answers += requests
            bar.update()
    return result


_worker_ask: Ask


def _start_worker(model: LocalModel, setup: Setup) -> None:
    global _worker_ask
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C, the parent stops the workers.
    _worker_ask = _asking(model.open(), setup)


def _type_in_worker[T](typist: Typist[T], setup: Setup, message: str) -> tuple[T, int]:
    return _type(_worker_ask, typist, setup, message)
