"""Replaying messages over Predict streams."""

import time
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field

from foreword.client import AsyncStream, Connection, Options, UnreachableError
from foreword.errors import ForewordError
from foreword.progress import progress
from foreword.v1.predictor_pb2 import PredictResponse, Suggestion
from foreword_simulator.network import Network, Timeline
from foreword_simulator.streams import Tally, open_streams, together
from foreword_simulator.typist import Habits, Transcript, type_message


@dataclass(frozen=True)
class Setup:
    """All that a replay needs, other than a service and messages."""

    typists: int = 1
    habits: Habits = field(default_factory=Habits)
    options: Options = field(default_factory=Options)
    network: Network | None = None

    @property
    def stream_options(self) -> Options:
        return self.options | {"max_suggestions": self.habits.slots}


@dataclass
class Replay:
    """What happened when some messages were typed."""

    setup: Setup
    transcripts: list[Transcript] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    waits_ms: array[float] = field(default_factory=lambda: array("d"))
    wrong_bars: int = 0
    reply_bytes: int = 0
    model_versions: set[str] = field(default_factory=set)

    async def type(self, message: str, stream: AsyncStream, profile_key: str = "") -> Transcript:
        """Types one message on a stream, and records its replies."""
        timeline = Timeline(self.setup.network) if self.setup.network else None
        waits = []

        async def keyboard(text: str, excluded: Sequence[str]) -> Sequence[Suggestion]:
            reply, latency_ms = await self._ask(stream, text, excluded, profile_key)
            if timeline:
                waits.append(timeline.wait(text, excluded, reply, latency_ms))
            return reply.suggestions

        transcript = await type_message(message, keyboard, self.setup.habits)
        if timeline:
            self.waits_ms.extend(waits[1:])  # The first bar follows no key.
            self.wrong_bars += timeline.wrong_bars
        return transcript

    async def _ask(
        self, stream: AsyncStream, text: str, excluded: Sequence[str], profile_key: str
    ) -> tuple[PredictResponse, float]:
        """The reply and its latency. A refused request leaves the bar empty."""
        sent = time.perf_counter()
        try:
            reply = await stream.round_trip(text, exclude=excluded, profile_key=profile_key)
        except UnreachableError:
            raise
        except ForewordError as error:
            self.tally.add_error(error)
            return PredictResponse(), 1000 * (time.perf_counter() - sent)
        latency_ms = 1000 * (time.perf_counter() - sent)
        self.tally.add(reply, latency_ms)
        self.reply_bytes += reply.ByteSize()
        self.model_versions.add(reply.model_version)
        return reply, latency_ms


async def replay(connection: Connection, messages: Sequence[str], setup: Setup) -> Replay:
    """Shares the messages among the typists. Their transcripts keep the messages' order."""
    result = Replay(setup)
    waiting = enumerate(messages)
    typed: dict[int, Transcript] = {}

    async def typist(stream: AsyncStream) -> None:
        for index, message in waiting:
            typed[index] = await result.type(message, stream)
            bar.update()

    typists = min(setup.typists, len(messages))
    async with open_streams(connection, typists, setup.stream_options) as streams:
        with progress("Typing", len(messages), " messages") as bar:
            await together(map(typist, streams))
    result.transcripts = [typed[index] for index in range(len(messages))]
    return result
