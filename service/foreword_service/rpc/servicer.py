"""The gRPC face of the service."""

import asyncio
from collections.abc import AsyncIterable, Awaitable, Callable, Sequence
from contextlib import suppress
from time import perf_counter
from typing import Any

import grpc
from google.protobuf.message import DecodeError, Message
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from foreword.errors import AccessDeniedError, ForewordError, InvalidRequestError
from foreword.v1 import predictor_pb2 as pb
from foreword_service.access.callers import COST_SHIFT, Caller
from foreword_service.access.guard import UNREAD_BYTES, Guard, RefusedError
from foreword_service.access.tokens import Grant
from foreword_service.answering.answers import Answerer
from foreword_service.calls import Call
from foreword_service.rpc.streams import Context, Stream, Streams

SERVICE = "foreword.v1.PredictorService"

# docs/operations.md gives the reasons.
SERVER_OPTIONS = [
    # What a call may send before it is read. Left to itself, gRPC raises this to megabytes.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", UNREAD_BYTES),
    ("grpc.experimental.tcp_max_read_buffer_size", 65_536),
    ("grpc.experimental.tcp_max_read_chunk_size", 65_536),
    ("grpc.keepalive_time_ms", 120_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),  # This is what times out an unanswered ping.
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_connection_idle_ms", 300_000),
    ("grpc.max_connection_age_ms", 1_800_000),
    ("grpc.max_connection_age_grace_ms", 60_000),
    # Calls wait here for their turn, and by default gRPC begins to cancel them at 1,000.
    ("grpc.server.max_pending_requests", 10_000),
    ("grpc.server.max_pending_requests_hard_limit", 20_000),
]


class PredictorServicer:
    """Requests arrive as bytes, so that one that cannot be parsed does not end its stream."""

    def __init__(self, answerer: Answerer, guard: Guard, streams: Streams) -> None:
        self._answerer = answerer
        self._guard = guard
        self._streams = streams

    def add_to(self, server: grpc.aio.Server, calls: Sequence[Call]) -> None:
        handlers: dict[str, grpc.RpcMethodHandler[Any, Any]]
        handlers = {"Predict": grpc.stream_stream_rpc_method_handler(self._predict)}
        for call in calls:
            handlers[call.method] = grpc.stream_unary_rpc_method_handler(self._unary(call))
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE, handlers)])

    def _unary(self, call: Call) -> Callable[[object, Context], Awaitable[bytes]]:
        """As a stream of one, so that the token is checked before the request is read."""

        async def handle(_: object, context: Context) -> bytes:
            async def read() -> Message:
                if (data := await context.read()) is grpc.aio.EOF:
                    raise InvalidRequestError("The call has no request.")
                return _parse(call.request_type, data)

            try:
                reply = await self._guard.call(call, _authorization(context), context.peer(), read)
            except RefusedError as refused:
                _set_status(context, refused.status.code, refused.status.message)
                return b""
            return reply.SerializeToString()

        return handle

    async def _predict(self, _: object, context: Context) -> None:
        authorization = _authorization(context)
        try:
            grant = self._guard.tokens.check(authorization)
            stream = self._streams.open(Stream(context, authorization, grant))
        except ForewordError as error:
            status = self._guard.refusal("Predict", error)
            _set_status(context, status.code, status.message)
            return
        caller = self._guard.caller(grant, context.peer())
        caller.streams += 1
        try:
            with suppress(grpc.aio.BaseError):  # The client has left, or we have ended the stream.
                await self._converse(stream, caller)
        finally:
            caller.streams -= 1
            self._streams.close(stream)

    async def _converse(self, stream: Stream, caller: Caller) -> None:
        """The loop of every keystroke. Reading only after writing is the back-pressure."""
        context = stream.context
        while not stream.ending and (data := await context.read()) is not grpc.aio.EOF:
            stream.answering, stream.quiet_seconds = True, 0
            # Yielding here and below runs one turn's reads, then its answers, then its writes.
            # Each kind stays in the core's caches, which saves a tenth of a busy worker's CPU.
            await asyncio.sleep(0)
            reply, cost = await self._reply_to(data, stream.grant), 1 + (len(data) >> COST_SHIFT)
            del data  # A waiting stream would hold a long text until its next one.
            await caller.pay(cost + len(reply.look_ahead))
            await asyncio.sleep(0)
            await context.write(reply.SerializeToString())
            stream.answering = False
        if stream.ending:
            _set_status(context, *stream.ending)

    async def _reply_to(self, data: bytes, grant: Grant) -> pb.PredictResponse:
        started, request = perf_counter(), None
        try:
            request = _parse(pb.PredictRequest, data)
            reply = await self._answerer.answer(request, grant)
        except Exception as error:
            status = self._guard.refusal("Predict", error)
            return pb.PredictResponse(
                sequence=request.sequence if request else 0,
                error=pb.Error(code=status.number, message=status.message),
            )
        self._guard.metrics.predicted("Predict", reply, perf_counter() - started)
        return reply


def _parse[Request: Message](kind: type[Request], data: bytes) -> Request:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise InvalidRequestError(
            f"The request is not a {kind.__name__}, or its text is not valid UTF-8."
        ) from None


def _set_status(context: Context, code: grpc.StatusCode, message: str) -> None:
    context.set_code(code)
    context.set_details(message)


def _authorization(context: Context) -> str | None:
    metadata: Any = context.invocation_metadata() or ()
    return next((value for key, value in metadata if key == "authorization"), None)


async def _demand_token(guard: Guard, context: Context) -> None:
    try:
        guard.tokens.check(_authorization(context))
    except AccessDeniedError as error:
        await context.abort(grpc.StatusCode.UNAUTHENTICATED, str(error))


class Health(health.aio.HealthServicer):
    """`Check` is open to probes, which cannot send a token. `Watch` holds a stream, so is not."""

    def __init__(self, guard: Guard) -> None:
        super().__init__()
        self._guard = guard

    async def Watch(self, request: Any, context: Context) -> None:
        await _demand_token(self._guard, context)
        await super().Watch(request, context)

    def add_to(self, server: grpc.aio.Server) -> None:
        health_pb2_grpc.add_HealthServicer_to_server(self, server)


class Reflection(reflection.aio.ReflectionServicer):
    def __init__(self, guard: Guard) -> None:
        super().__init__([SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME])
        self._guard = guard

    async def ServerReflectionInfo(self, requests: AsyncIterable[Any], context: Context) -> Any:
        await _demand_token(self._guard, context)
        replies: Any = super().ServerReflectionInfo(requests, context)
        async for reply in replies:
            await context.write(reply)

    def add_to(self, server: grpc.aio.Server) -> None:
        reflection_pb2_grpc.add_ServerReflectionServicer_to_server(self, server)  # type: ignore[no-untyped-call]
