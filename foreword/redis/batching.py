"""The reads that keystrokes wait for. Those of all streams share one pipeline."""

import asyncio
from collections.abc import Sequence
from typing import Any

from foreword.errors import UnavailableError
from foreword.redis.connection import AsyncClient, Command, pipeline_of

_TICKS = 4
_RETRY_SECONDS = 0.2

type _Read = tuple[Sequence[Command], asyncio.Future[list[Any]]]


class Batcher:
    """One pipeline is on its way at a time, and reads that come meanwhile make up the next.

    Make it inside the event loop that will use it. `timeout` is in seconds.
    """

    def __init__(self, client: AsyncClient, timeout: float) -> None:
        self.up = True  # While it is not, reads fail at once.
        self._client = client
        self._tick_seconds = timeout / _TICKS
        self._loop = asyncio.get_running_loop()
        self._queued: list[_Read] = []
        self._sent: list[_Read] = []
        self._wanted = asyncio.Event()
        self._sender = self._loop.create_task(self._send_forever())

    def read(self, commands: Sequence[Command]) -> asyncio.Future[list[Any]]:
        """The replies, or an `UnavailableError`."""
        if not self.up:
            raise _late()
        replies = self._loop.create_future()
        self._queued.append((commands, replies))
        self._wanted.set()
        return replies

    def close(self) -> None:
        self._sender.cancel()

    async def _send_forever(self) -> None:
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            self._sent, self._queued = self._queued, []
            self._watch(_TICKS, self._loop.time())
            try:
                await self._send()
                self.up = True
            except Exception:  # Whatever the cause, this task must go on.
                self._fail()
                await asyncio.sleep(_RETRY_SECONDS)
                self._wanted.set()
            finally:
                self._timer.cancel()

    async def _send(self) -> None:
        # At a cold start every typist wants the same few pages, and those are the largest.
        distinct = {command: None for commands, _ in self._sent for command in commands}
        if not distinct:  # Is Redis back?
            await self._client.ping()
            return
        results = await pipeline_of(self._client, distinct).execute(raise_on_error=False)
        by_command = dict(zip(distinct, results, strict=True))
        for commands, future in self._sent:
            if future.done():
                continue
            replies = [by_command[command] for command in commands]
            if any(isinstance(reply, Exception) for reply in replies):
                future.set_exception(UnavailableError("Redis refused a read."))
            else:
                future.set_result(replies)

    def _watch(self, ticks_left: int, due: float) -> None:
        """Counts the time-out in ticks. One that comes late is our own stall, and not Redis's."""
        now = self._loop.time()
        on_time = now - due < self._tick_seconds
        if on_time and not ticks_left:
            self._fail()  # The pipeline goes on, so a hiccup is over as soon as it returns.
            return
        due = now + self._tick_seconds
        self._timer = self._loop.call_at(due, self._watch, ticks_left - on_time, due)

    def _fail(self) -> None:
        self.up = False
        for _, future in (*self._sent, *self._queued):
            if not future.done():
                future.set_exception(_late())
        self._queued = []


def _late() -> UnavailableError:
    return UnavailableError("Redis is not answering in time.")
