"""What every request passes on every transport: the token check, the limits and the counting."""

from collections.abc import Awaitable, Callable
from time import perf_counter

from google.protobuf.message import Message
from grpc import StatusCode

from foreword.v1.predictor_pb2 import PredictResponse
from foreword_service.access.callers import COST_SHIFT, Caller
from foreword_service.access.tokens import Grant, Tokens
from foreword_service.calls import Call
from foreword_service.settings import Limits
from foreword_service.statuses import Status, status_of
from foreword_service.telemetry.metrics import Metrics

MAX_REQUEST_BYTES = 4 * 2**20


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
            request = await read()
            caller.refuse_excess()
            await caller.pay(1 + (request.ByteSize() >> COST_SHIFT))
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
            if caller.recent or caller.streams or caller.credit < 0
        }
        for caller in self._callers.values():
            caller.recent = False
