"""The open Predict streams, and the reasons for which the server ends one."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import grpc
from grpc import StatusCode

from foreword.errors import AccessDeniedError, OverloadedError, UnavailableError
from foreword_service.access.tokens import Grant, Tokens
from foreword_service.background import in_background
from foreword_service.settings import Limits
from foreword_service.telemetry.metrics import Metrics

type Context = "grpc.aio.ServicerContext[Any, Any]"

_DISPLACEABLE_SECONDS = 2
_ENDINGS = {
    "idle": (StatusCode.UNAVAILABLE, "The stream was idle or unread for too long; open another."),
    "displaced": (StatusCode.UNAVAILABLE, "The idle stream gave way to a new one; open another."),
    "expired": (
        StatusCode.UNAUTHENTICATED,
        "The token has expired or been revoked; get a new one.",
    ),
    "shutdown": (StatusCode.UNAVAILABLE, "This replica is shutting down; open another stream."),
}


@dataclass(slots=True, eq=False)
class Stream:
    context: Context
    authorization: str | None = field(repr=False)
    grant: Grant
    quiet_seconds: int = 0  # Counted by sweeps, so that a keystroke sets no timer.
    answering: bool = False
    ending: tuple[StatusCode, str] | None = None


class Streams:
    def __init__(self, limits: Limits, metrics: Metrics) -> None:
        self._limits = limits
        self._metrics = metrics
        self._open: set[Stream] = set()
        self._idlest_last: list[Stream] = []
        self.draining = False

    def open(self, stream: Stream) -> Stream:
        if self.draining:
            raise UnavailableError(_ENDINGS["shutdown"][1])
        while len(self._open) >= self._limits.max_streams:
            if not self._idlest_last:
                raise OverloadedError(
                    f"This worker has its {self._limits.max_streams:,} streams; try again soon."
                )
            if (idlest := self._idlest_last.pop()).quiet_seconds > _DISPLACEABLE_SECONDS:
                self._end(idlest, "displaced")
        self._open.add(stream)
        self._metrics.streams_open(len(self._open))
        return stream

    def close(self, stream: Stream) -> None:
        self._open.discard(stream)
        self._metrics.streams_open(len(self._open))

    def sweep(self) -> None:
        """Call it once a second."""
        now, idle = time.time(), []
        for stream in list(self._open):
            stream.quiet_seconds += 1
            if stream.grant.expires < now:
                self._end(stream, "expired")
            elif stream.quiet_seconds > self._limits.idle_seconds:
                self._end(stream, "idle")
            elif stream.quiet_seconds > _DISPLACEABLE_SECONDS:
                idle.append(stream)
        self._idlest_last = sorted(idle, key=lambda stream: stream.quiet_seconds)

    def check_again(self, tokens: Tokens) -> None:
        """For when the tokens have changed."""
        for stream in list(self._open):
            try:
                stream.grant = tokens.check(stream.authorization)
            except AccessDeniedError:
                self._end(stream, "expired")

    def drain(self) -> None:
        """Left alone, an idle stream would hold up a graceful stop for its whole grace."""
        self.draining = True
        for stream in list(self._open):
            self._end(stream, "shutdown")

    def _end(self, stream: Stream, reason: str) -> None:
        if stream not in self._open:
            return
        self.close(stream)
        self._metrics.stream_ended(reason)
        stream.ending = _ENDINGS[reason]
        # One that is answering ends itself once its reply is out.
        if not stream.answering:
            in_background(_abort(stream.context, *stream.ending))


async def _abort(context: Context, code: StatusCode, message: str) -> None:
    """Sends the status, which also ends the read that the stream's handler is waiting on."""
    with suppress(grpc.aio.BaseError):
        await context.abort(code, message)
