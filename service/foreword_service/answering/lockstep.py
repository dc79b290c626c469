"""Running the requests of one turn of the loop side by side, a step at a time.

The code for one keystroke does not fit a core's instruction cache and branch predictor. Parsing
twenty requests, then reading twenty texts, then ranking twenty bars takes up to a fifth less time
than doing the same work request by request. asyncio's own switch between tasks costs more than that
saves, so the steps are driven from here.
"""

import asyncio
import types
from collections.abc import Coroutine, Generator
from functools import partial
from typing import Any, TypeVar

_ENOUGH = 32

T = TypeVar("T")
_Job = tuple[Coroutine[Any, None, Any], asyncio.Future[Any]]


@types.coroutine
def in_step() -> Generator[None]:
    """Lets the others catch up. In an ordinary task, it is `asyncio.sleep(0)`."""
    yield


class Lockstep:
    def __init__(self) -> None:
        self._ready: list[_Job] = []

    def run(self, coroutine: Coroutine[Any, None, T]) -> asyncio.Future[T]:
        """As `create_task`, but a job cannot set a time-out, and is cancelled only as it waits."""
        result: asyncio.Future[T] = asyncio.Future()
        self._resume((coroutine, result))
        return result

    def _resume(self, job: _Job, _awaited: object = None) -> None:
        if not self._ready:
            asyncio.get_running_loop().call_soon(self._gather, 1)
        self._ready.append(job)

    def _gather(self, seen: int) -> None:
        """While each turn of the loop brings more, it waits for another. A lone job never waits."""
        if seen < len(self._ready) < _ENOUGH:
            asyncio.get_running_loop().call_soon(self._gather, len(self._ready))
        else:
            self._advance()

    def _advance(self) -> None:
        jobs, self._ready = self._ready, []
        for job in jobs:  # The list grows as it is read, by the jobs that have another step.
            coroutine, result = job
            try:
                awaited = coroutine.send(None)
            except StopIteration as end:
                if not result.done():
                    result.set_result(end.value)
            except asyncio.CancelledError:
                result.cancel()
            except Exception as error:
                if error.__traceback__:  # This frame would make a cycle, and keep the request.
                    error.__traceback__ = error.__traceback__.tb_next
                if not result.done():
                    result.set_exception(error)
            else:
                if awaited is None:
                    jobs.append(job)
                else:
                    self._wait(job, awaited)

    def _wait(self, job: _Job, awaited: asyncio.Future[Any]) -> None:
        awaited._asyncio_future_blocking = False  # As a task does, to accept it.
        awaited.add_done_callback(partial(self._resume, job))
        job[1].add_done_callback(lambda _: awaited.cancel())
