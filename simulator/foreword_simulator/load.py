"""Load on a service: many typists who send every character, and tap nothing.

result = uvloop.run(drive({"target": target}, messages, Load(typists=1000, pace=5, seconds=20)))
"""

import asyncio
import itertools
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from foreword.client import CONTEXT_LIMIT, AsyncStream, Connection, Options
from foreword.errors import ForewordError
from foreword.v1.predictor_pb2 import PredictResponse
from foreword_simulator.network import HUMAN_PACE
from foreword_simulator.streams import Percentiles, Tally, open_streams, together

LAG_PROBE_SECONDS = 0.01
_TIMER_SECONDS = 0.001  # The event loop's resolution. A shorter sleep would spin.
_BUSY_SHARE_OF_A_CORE = 0.9
_NOTICEABLE_LAG_MS = 5


@dataclass(frozen=True)
class Load:
    typists: int
    pace: float = HUMAN_PACE
    """Keys a second for each typist. At 0, each key follows the reply to the one before."""
    seconds: float = 10.0
    options: Options = field(default_factory=Options)
    connections: int | None = None


@dataclass(frozen=True)
class LoadResult:
    typists: int
    pace: float
    seconds: float
    model_versions: list[str]
    answers: int
    errors: int
    first_error: str | None
    offered_rate: float | None
    achieved_rate: float
    latency_ms: Percentiles | None
    neural: float | None
    degraded: float | None
    generator_cpu: float
    """The share of one core that the generator used."""
    generator_lag_ms: float
    """The p99 of how late the generator woke from a sleep."""
    generator_limited: bool

    def holds(self, p99_ms: float) -> bool:
        return not self.errors and self.latency_ms is not None and self.latency_ms.p99 <= p99_ms


class Meter:
    """Watches a stretch of load: the service's replies, and the generator's own strain."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.lags_ms: list[float] = []
        self.started = time.perf_counter()
        self._cpu_started = time.process_time()

    def answered(self, reply: PredictResponse, due: float) -> None:
        self.tally.add(reply, 1000 * (time.perf_counter() - due))

    def woke(self, slept_at: float) -> None:
        """Notes the end of a sleep of `LAG_PROBE_SECONDS`."""
        self.lags_ms.append(1000 * (time.perf_counter() - slept_at - LAG_PROBE_SECONDS))

    def result(self, typists: int, pace: float) -> LoadResult:
        seconds = time.perf_counter() - self.started
        cpu = (time.process_time() - self._cpu_started) / seconds
        tally = self.tally
        latency, lag = Percentiles.of(tally.latencies_ms), Percentiles.of(self.lags_ms)
        lag_ms = max(lag.p99, 0.0) if lag else 0.0
        lags = latency is not None and lag_ms > max(_NOTICEABLE_LAG_MS, latency.p99 / 2)
        return LoadResult(
            typists=typists,
            pace=pace,
            seconds=seconds,
            model_versions=sorted(tally.model_versions),
            answers=tally.answers,
            errors=tally.errors,
            first_error=tally.first_error,
            offered_rate=typists * pace or None,
            achieved_rate=tally.answers / seconds,
            latency_ms=latency,
            neural=tally.share(tally.neural),
            degraded=tally.share(tally.degraded),
            generator_cpu=cpu,
            generator_lag_ms=lag_ms,
            generator_limited=lags or cpu > _BUSY_SHARE_OF_A_CORE,
        )


def keystrokes(messages: Sequence[str], first: int) -> Iterator[str]:
    """The text after each key, for ever, starting from one of the messages."""
    for index in itertools.count(first):
        message = messages[index % len(messages)]
        for end in range(1, len(message) + 1):
            yield message[max(0, end - CONTEXT_LIMIT) : end]


async def drive(connection: Connection, messages: Sequence[str], load: Load) -> LoadResult:
    """Applies the load, and waits for the last replies. Run it on uvloop."""
    async with open_streams(connection, load.typists, load.options, load.connections) as streams:
        typists = [
            (stream, keystrokes(messages, index * len(messages) // load.typists))
            for index, stream in enumerate(streams)
        ]
        meter = Meter()
        probe = asyncio.create_task(_probe_lag(meter))
        try:
            if load.pace:
                await _at_a_pace(typists, load, meter)
            else:
                await together(_back_to_back(*typist, load, meter) for typist in typists)
        finally:
            probe.cancel()
        return meter.result(load.typists, load.pace)


async def _back_to_back(
    stream: AsyncStream, texts: Iterator[str], load: Load, meter: Meter
) -> None:
    end = meter.started + load.seconds
    while (sent := time.perf_counter()) < end:
        try:
            meter.answered(await stream.round_trip(next(texts)), sent)
        except ForewordError as error:
            meter.tally.add_error(error)


async def _at_a_pace(
    typists: Sequence[tuple[AsyncStream, Iterator[str]]], load: Load, meter: Meter
) -> None:
    """An open loop: a key goes out when it is due, whether or not earlier ones have replies.

    One schedule and a callback for each key cost far less than a sleeping task for each typist.
    """
    unanswered: set[asyncio.Future[PredictResponse]] = set()

    def settle(due: float, answer: asyncio.Future[PredictResponse]) -> None:
        unanswered.remove(answer)
        if error := answer.exception():
            meter.tally.add_error(error)
        else:
            meter.answered(answer.result(), due)

    end = meter.started + load.seconds
    for offset, (stream, texts) in zip(schedule(load), itertools.cycle(typists)):
        if (due := meter.started + offset) >= end:
            break
        while (early := due - time.perf_counter()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(max(early, _TIMER_SECONDS))
        if early < -LAG_PROBE_SECONDS:
            await asyncio.sleep(0)  # Far behind, but replies must still be read.
        answer = stream.round_trip(next(texts))
        unanswered.add(answer)
        answer.add_done_callback(partial(settle, due))
    await asyncio.sleep(end - time.perf_counter())
    if unanswered:
        await asyncio.wait(unanswered)


def schedule(load: Load) -> Iterator[float]:
    """When keys are due, typist after typist. Random phases bunch keys as strangers would."""
    chance = random.Random(0)
    phases = sorted(chance.random() for _ in range(load.typists))
    return ((beat + phase) / load.pace for beat in itertools.count() for phase in phases)


async def _probe_lag(meter: Meter) -> None:
    while True:
        slept_at = time.perf_counter()
        await asyncio.sleep(LAG_PROBE_SECONDS)
        meter.woke(slept_at)
