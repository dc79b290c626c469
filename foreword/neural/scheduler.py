"""Shares one model among many typists: one pass a word, batched, off the event loop."""

import asyncio
import os
import sys
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

if TYPE_CHECKING:
    from foreword.neural.model import NeuralModel, Primer, Window

# Tokens in one pass. More would save little, and hold back the first answer in the batch.
_BATCH_TOKENS = 6
# Late work goes in small steps, because a punctual request may arrive during one.
_LATE_TOKENS = 3
# Streaming the weights from memory makes a pass cost about this many tokens more than it reads.
_PASS_OVERHEAD = 1.3
# The share of the time to a deadline that may be promised, since estimates are rough.
_HEADROOM = 0.85
# Late work is kept this long after its last request, for the word's later letters.
_PATIENCE_SECONDS = 2.0
_MAX_PUNCTUAL_JOBS = 256
_MAX_LATE_JOBS = 64
_ENTRY_BYTES = 4096  # A cached answer's key and book-keeping, at most.


class Measured(Protocol):
    @property
    def nbytes(self) -> int: ...


type _Key = tuple[str, Primer, Hashable]


@dataclass(eq=False)
class _Job[T: Measured]:
    key: _Key
    window: Window
    finish: Callable[[NDArray[np.float32]], T]
    unread: int
    asked_at: float = 0
    # Those who still wait, and their deadlines. A job with none is late.
    waiters: dict[asyncio.Future[T | None], float] = field(default_factory=dict)

    @property
    def deadline(self) -> float:
        return min(self.waiters.values())


class Scheduler[T: Measured]:
    """Runs punctual jobs by earliest deadline, and late ones only when it has nothing else to do.

    It belongs to one event loop, and must be the model's only user.
    """

    def __init__(self, model: NeuralModel, *, cache_bytes: int = 256_000_000) -> None:
        self._model = model
        self._answers: LRUCache[_Key, T] = LRUCache(cache_bytes, getsizeof=_size)
        self._punctual: dict[_Key, _Job[T]] = {}
        self._late: dict[_Key, _Job[T]] = {}
        self._running: list[_Job[T]] = []
        self._pass_ends_at = 0.0
        self._seconds_per_token = 0.0
        self._worker = ThreadPoolExecutor(1, "neural", initializer=_lower_priority)
        self._driver: asyncio.Task[None] | None = None
        self._closed = False

    @property
    def queued(self) -> int:
        return len(self._punctual) + len(self._late)

    def cached(self, primer: Primer, context: str, tag: Hashable) -> T | None:
        return self._answers.get((context, primer, tag))

    def request(
        self,
        primer: Primer,
        context: str,
        tag: Hashable,
        finish: Callable[[NDArray[np.float32]], T],
        deadline: float,
    ) -> asyncio.Future[T | None]:
        """What `finish`, on the worker thread, makes of the next token's probabilities.

        The future holds None once `deadline` (by `loop.time()`) passes, or at once if the queue
        cannot meet it; the pass may then still fill the cache. Cancel the future when the typist
        has moved on, and its pass is dropped. Requests that are equal up to `tag` share a `finish`.
        """
        loop = asyncio.get_running_loop()
        future: asyncio.Future[T | None] = loop.create_future()
        key = context, primer, tag
        if (answer := self._answers.get(key)) is not None or self._closed:
            future.set_result(answer)
            return future
        job = self._take_job(key, finish)
        job.asked_at = now = loop.time()
        if self._can_finish(job, now, deadline):
            job.waiters[future] = deadline
            timer = loop.call_at(deadline, _resolve, future, None)
            future.add_done_callback(lambda _: self._leave(job, future, timer))
        else:
            future.set_result(None)
        self._file(job)
        if self._driver is None or self._driver.done():
            self._driver = loop.create_task(self._drive())
        return future

    async def close(self) -> None:
        """Gives None to all who wait, and ends the worker thread."""
        self._closed = True
        for job in self._punctual.values():
            for future in job.waiters:
                _resolve(future, None)
        self._punctual.clear()
        self._late.clear()
        if self._driver is not None:
            await self._driver
        self._worker.shutdown()

    def _take_job(self, key: _Key, finish: Callable[[NDArray[np.float32]], T]) -> _Job[T]:
        job = self._unfile(key) or next((job for job in self._running if job.key == key), None)
        if job is None:
            window = self._model.window(key[1], key[0])
            job = _Job(key, window, finish, self._model.unread(window))
        return job

    def _file(self, job: _Job[T]) -> None:
        (self._punctual if job.waiters else self._late)[job.key] = job
        if len(self._late) > _MAX_LATE_JOBS:
            del self._late[next(iter(self._late))]

    def _unfile(self, key: _Key) -> _Job[T] | None:
        return self._punctual.pop(key, None) or self._late.pop(key, None)

    def _leave(
        self, job: _Job[T], future: asyncio.Future[T | None], timer: asyncio.TimerHandle
    ) -> None:
        timer.cancel()
        del job.waiters[future]
        if not job.waiters and self._punctual.get(job.key) is job:
            del self._punctual[job.key]
            if not future.cancelled():
                self._file(job)

    def _can_finish(self, job: _Job[T], now: float, deadline: float) -> bool:
        if len(self._punctual) >= _MAX_PUNCTUAL_JOBS:
            return False
        ahead = [other for other in self._punctual.values() if other.deadline <= deadline]
        tokens = job.unread + sum(other.unread for other in ahead)
        passes = -(-tokens // _BATCH_TOKENS)
        wait = max(self._pass_ends_at - now, 0) + self._seconds(tokens, passes)
        return wait < (deadline - now) * _HEADROOM

    def _seconds(self, tokens: int, passes: int = 1) -> float:
        return (tokens + passes * _PASS_OVERHEAD) * self._seconds_per_token

    async def _drive(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            budget = _BATCH_TOKENS if self._punctual else _LATE_TOKENS
            self._running = self._choose(loop.time(), budget)
            if not self._running:
                return
            tokens = self._claim(budget)
            self._pass_ends_at = loop.time() + self._seconds(tokens)
            outcomes, seconds = await loop.run_in_executor(
                self._worker, self._run, self._running, budget
            )
            self._pass_ends_at = 0
            self._learn_speed(seconds / (tokens + _PASS_OVERHEAD))
            for job, outcome in zip(self._running, outcomes, strict=False):
                self._deliver(job, outcome)

    def _choose(self, now: float, budget: int) -> list[_Job[T]]:
        if self._punctual:
            queue = sorted(self._punctual.values(), key=lambda job: job.deadline)
        else:
            self._drop_abandoned(now)
            queue = sorted(self._late.values(), key=lambda job: job.unread)
        batch = []
        for job in queue:
            if budget <= 0:
                break
            if job.window.primer is queue[0].window.primer:
                job.unread = self._model.unread(job.window)
                budget -= job.unread
                batch.append(job)
        return batch

    def _claim(self, budget: int) -> int:
        """Counts the tokens of the coming pass as read, and returns their number."""
        tokens = 0
        for job in self._running:
            share = min(job.unread, budget - tokens)
            job.unread -= share
            tokens += share
        return tokens

    def _drop_abandoned(self, now: float) -> None:
        """Drops late jobs that nobody has asked for lately, or that a newer text continues."""
        newer: list[str] = []
        for job in list(reversed(self._late.values())):
            context = job.key[0]
            continued = any(text != context and text.startswith(context) for text in newer)
            if continued or now - job.asked_at > _PATIENCE_SECONDS:
                del self._late[job.key]
            else:
                newer.append(context)

    def _run(self, batch: list[_Job[T]], budget: int) -> tuple[list[T | Exception], float]:
        """On the worker thread: the outcomes of the leading jobs that this pass completes."""
        started = time.perf_counter()
        outcomes: list[T | Exception] = []
        try:
            distributions = self._model.advance([job.window for job in batch], budget)
        except Exception as error:
            distributions, outcomes = [], [error] * len(batch)
        for job, probabilities in zip(batch, distributions, strict=False):
            try:
                outcomes.append(job.finish(probabilities))
            except Exception as error:
                outcomes.append(error)
        return outcomes, time.perf_counter() - started

    def _learn_speed(self, seconds_per_token: float) -> None:
        known = self._seconds_per_token or seconds_per_token
        # One stall must not turn the next typists away.
        self._seconds_per_token = 0.9 * known + 0.1 * min(seconds_per_token, 3 * known)

    def _deliver(self, job: _Job[T], outcome: T | Exception) -> None:
        self._unfile(job.key)
        if not isinstance(outcome, Exception) and _size(outcome) <= self._answers.maxsize:
            self._answers[job.key] = outcome
        for future in job.waiters:
            _resolve(future, outcome)


def _size(answer: Measured) -> int:
    return answer.nbytes + _ENTRY_BYTES


def _resolve[T: Measured](future: asyncio.Future[T | None], outcome: T | Exception | None) -> None:
    if future.done():
        return
    if isinstance(outcome, Exception):
        future.set_exception(outcome)
    else:
        future.set_result(outcome)


def _lower_priority() -> None:
    """Lets the event loop win a contested core. Only Linux gives each thread its own niceness."""
    if sys.platform == "linux":
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + 5)
