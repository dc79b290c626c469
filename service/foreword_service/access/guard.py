"""What every request passes on every transport: the token check, the limits and the counting."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from time import perf_counter

from google.protobuf.message import Message
from grpc import StatusCode

from foreword.errors import InvalidRequestError
from foreword.v1.predictor_pb2 import PredictResponse
from foreword_service.access.callers import COST_SHIFT, Caller
from foreword_service.access.tokens import Grant, Tokens
from foreword_service.calls import Call
from foreword_service.settings import Limits
from foreword_service.statuses import Status, status_of
from foreword_service.telemetry.metrics import Metrics

# A request's size is known only once it is read. So few are read at a time, and the transport's
# flow control leaves the rest with their senders.
READ_SLOTS = 12
READ_SECONDS = 10
UNREAD_BYTES = 16_384  # What may arrive unasked. A larger request keeps its slot until answered.


class RefusedError(Exception):
    """A call has failed and been counted. Its `status` is safe to send."""

    def __init__(self, status: Status) -> None:
        super().__init__(status.message)
        self.status = status


class Guard:
    """`Guard()` lets everyone in, under the default limits."""

    def __init__(
        self,
        tokens: Tokens | None = None,
        limits: Limits | None = None,
        metrics: Metrics | None = None,
    ) -> None:
        self.tokens = tokens or Tokens()
        self.limits = limits or Limits()
        self.metrics = metrics or Metrics()
        self._callers: dict[str, Caller] = {}
        self._read_slots = asyncio.Semaphore(READ_SLOTS)

    async def call(
        self,
        call: Call,
        authorization: str | None,
        peer: str,
        read: Callable[[], Awaitable[Message]],
    ) -> Message:
        """Runs one unary call, or raises `RefusedError`.

        `peer` tells one connection from another. `read` is awaited only once the token has passed,
        and refuses a request by raising a `ForewordError`.
        """
        method = call.method
        try:
            grant = self.tokens.check(authorization)
            caller = self.caller(grant, peer)
            caller.refuse_excess()
            with ExitStack() as slots:
                await self._take_slots(caller, slots)
                request = await _in_time(read)
                if (size := request.ByteSize()) < UNREAD_BYTES:
                    slots.close()
                await caller.pay(1 + (size >> COST_SHIFT))
                started = perf_counter()
                reply = await call.handle(request, grant)
        except Exception as error:
            raise RefusedError(self.refusal(method, error)) from None
        if isinstance(reply, PredictResponse):
            self.metrics.predicted(method, reply, perf_counter() - started)
            await caller.pay(len(reply.look_ahead))
        else:
            self.metrics.finished(method, StatusCode.OK)
        return reply

    def refusal(self, method: str, error: Exception) -> Status:
        """Counts a failure, and says how to report it."""
        status = status_of(error)
        self.metrics.finished(method, status.code)
        return status

    def caller(self, grant: Grant, peer: str) -> Caller:
        name = f"subject {grant.subject}" if grant.subject else peer
        if (caller := self._callers.get(name)) is None:
            caller = self._callers[name] = Caller(self.limits.rate)
        caller.recent = True
        return caller

    def sweep(self) -> None:
        """Forgets the callers that have left. Call it about once a second."""
        self._callers = {
            name: caller
            for name, caller in self._callers.items()
            if caller.recent or caller.streams or caller.unread_calls or caller.credit < 0
        }
        for caller in self._callers.values():
            caller.recent = False

    async def _take_slots(self, caller: Caller, taken: ExitStack) -> None:
        """The caller's own first, so that one caller cannot take all of the worker's."""
        caller.unread_calls += 1
        try:
            for slots in (caller.read_slots, self._read_slots):
                await slots.acquire()
                taken.callback(slots.release)
        finally:
            caller.unread_calls -= 1


async def _in_time(read: Callable[[], Awaitable[Message]]) -> Message:
    try:
        async with asyncio.timeout(READ_SECONDS):
            return await read()
    except TimeoutError:
        raise InvalidRequestError(f"The request did not arrive within {READ_SECONDS} s.") from None
