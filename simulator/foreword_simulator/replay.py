"""Replaying messages over Predict streams."""

import time
from array import array
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from foreword.client import AsyncStream, Connection, Options, UnreachableError
from foreword.errors import ForewordError
from foreword.keyboard import Tap
from foreword.progress import progress
from foreword.v1.predictor_pb2 import PredictResponse
from foreword_simulator.asking import Ask
from foreword_simulator.habits import Habits
from foreword_simulator.network import Network, Timeline
from foreword_simulator.streams import Tally, open_streams, together

type Typist[T] = Callable[[str, Ask, Habits], Awaitable[T]]
"""Types a message, and gives a transcript of some kind."""


@dataclass(frozen=True)
class Setup:
    """All that a replay needs, other than a predictor and messages."""

    typists: int = 1
    habits: Habits = field(default_factory=Habits)
    options: Options = field(default_factory=Options)
    network: Network | None = None

    @property
    def stream_options(self) -> Options:
        habits = self.habits
        return self.options | {"max_suggestions": habits.slots, "phrase": habits.takes_phrases}


@dataclass
class Replay[T]:
    """What happened when some messages were typed."""

    typist: Typist[T]
    setup: Setup
    transcripts: list[T] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    waits_ms: array[float] = field(default_factory=lambda: array("d"))
    wrong_bars: int = 0

    async def type(self, message: str, stream: AsyncStream, own: Options | None = None) -> T:
        """Types one message on a stream, and records its replies. `own` are its own options."""
        timeline = Timeline(self.setup.network) if self.setup.network else None
        waits = []

        async def ask(text: str, excluded: Sequence[str], taps: Sequence[Tap]) -> PredictResponse:
            options: Options = {"exclude": excluded, "taps": taps}
            reply, latency_ms = await self._round_trip(stream, text, options | (own or {}))
            if timeline:
                waits.append(timeline.wait(text, excluded, reply, latency_ms))
            return reply

        transcript = await self.typist(message, ask, self.setup.habits)
        if timeline:
            self.waits_ms.extend(waits[1:])  # The first bar follows no key.
            self.wrong_bars += timeline.wrong_bars
        return transcript

    async def _round_trip(
        self, stream: AsyncStream, text: str, options: Options
    ) -> tuple[PredictResponse, float]:
        """The reply and its latency. A refused request leaves the bar empty."""
        sent = time.perf_counter()
        try:
            reply = await stream.round_trip(text, **options)
        except UnreachableError:
            raise
        except ForewordError as error:
            self.tally.add_error(error)
            return PredictResponse(), 1000 * (time.perf_counter() - sent)
        latency_ms = 1000 * (time.perf_counter() - sent)
        self.tally.add(reply, latency_ms)
        return reply, latency_ms


async def replay[T](
    connection: Connection, typist: Typist[T], messages: Sequence[str], setup: Setup
) -> Replay[T]:
    """Shares the messages among streams. The transcripts keep the messages' order."""
    result = Replay(typist, setup)
    waiting = enumerate(messages)
    typed: dict[int, T] = {}

    async def type_on(stream: AsyncStream) -> None:
        for index, message in waiting:
            typed[index] = await result.type(message, stream)
            bar.update()

    typists = min(setup.typists, len(messages))
    async with open_streams(connection, typists, setup.stream_options) as streams:
        with progress("Typing", len(messages), " messages") as bar:
            await together(map(type_on, streams))
    result.transcripts = [typed[index] for index in range(len(messages))]
    return result
