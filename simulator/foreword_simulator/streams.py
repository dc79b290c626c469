"""Streams for many typists, and a tally of the replies that they get."""

import asyncio
import math
from array import array
from collections.abc import AsyncIterator, Coroutine, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import uvloop

from foreword.client import AsyncClient, AsyncStream, Connection, Options
from foreword.v1.predictor_pb2 import PredictResponse

# A connection stays with one worker, and servers and proxies cap the streams on it, often at 100.
_FEWEST_CONNECTIONS = 8
_STREAMS_PER_CONNECTION = 50


@dataclass(frozen=True)
class Percentiles:
    """Times in milliseconds."""

    mean: float
    p50: float
    p90: float
    p95: float
    p99: float
    max: float

    @classmethod
    def of(cls, times: Sequence[float]) -> Self | None:
        if not times:
            return None
        quantiles = np.percentile(times, [50, 90, 95, 99, 100], method="inverted_cdf")
        return cls(*(round(float(time), 3) for time in (np.mean(times), *quantiles)))


@dataclass
class Tally:
    answers: int = 0
    latencies_ms: array[float] = field(default_factory=lambda: array("d"))
    """Empty where there is no service."""
    model_versions: set[str] = field(default_factory=set)
    reply_bytes: int = 0
    neural: int = 0
    degraded: int = 0
    errors: int = 0
    first_error: str | None = None

    def add(self, reply: PredictResponse, latency_ms: float) -> None:
        self.answers += 1
        self.latencies_ms.append(latency_ms)
        self.model_versions.add(reply.model_version)
        self.reply_bytes += reply.ByteSize()
        self.neural += reply.neural
        self.degraded += reply.degraded

    def add_error(self, error: BaseException) -> None:
        self.errors += 1
        self.first_error = self.first_error or str(error)

    def extend(self, other: Tally) -> None:
        self.answers += other.answers
        self.latencies_ms += other.latencies_ms
        self.model_versions |= other.model_versions
        self.reply_bytes += other.reply_bytes
        self.neural += other.neural
        self.degraded += other.degraded
        self.errors += other.errors
        self.first_error = self.first_error or other.first_error

    def share(self, count: int) -> float | None:
        """A count as a share of the answers."""
        return ratio(count, self.answers)


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def connections_for(streams: int) -> int:
    return max(_FEWEST_CONNECTIONS, math.ceil(streams / _STREAMS_PER_CONNECTION))


@asynccontextmanager
async def open_streams(
    connection: Connection, count: int, options: Options, connections: int | None = None
) -> AsyncIterator[list[AsyncStream]]:
    """Streams that have each had an answer, so that no timing includes connecting."""
    connections = connections or connections_for(count)
    async with AsyncExitStack() as stack:
        clients = [
            await stack.enter_async_context(AsyncClient(**connection))
            for _ in range(min(count, connections))
        ]
        streams = [clients[index % len(clients)].stream(**options) for index in range(count)]
        # A wrong target, token or model stops the run here. Later refusals are results.
        await streams[0].round_trip("")
        await asyncio.gather(*(s.round_trip("") for s in streams[1:]), return_exceptions=True)
        yield streams


async def together(jobs: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Runs jobs at once. The first failure stops the others, and is raised by itself."""
    try:
        async with asyncio.TaskGroup() as group:
            for job in jobs:
                group.create_task(job)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def runner() -> asyncio.Runner:
    """One event loop for a whole run: gRPC wants no more than one in a process."""
    return asyncio.Runner(loop_factory=uvloop.new_event_loop)
