"""The gRPC face of the service."""

from collections.abc import AsyncIterable, Awaitable, Callable
from time import perf_counter
from typing import Any, TypeVar

import grpc
from google.protobuf.message import DecodeError, Message
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from foreword.errors import AccessDeniedError, ForewordError, InvalidRequestError
from foreword.v1 import predictor_pb2 as pb
from foreword_service.access.callers import COST_SHIFT, Caller
from foreword_service.access.guard import MAX_REQUEST_BYTES, Guard, RefusedError
from foreword_service.answering.answers import Answerer
from foreword_service.rpc.streams import Context, Stream, Streams

SERVICE = "foreword.v1.PredictorService"

# docs/operations.md gives the reasons.
SERVER_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    ("grpc.keepalive_time_ms", 120_000),
    ("grpc.keepalive_timeout_ms", 20_000),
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

Request = TypeVar("Request", bound=Message)


class PredictorServicer:
    """Requests arrive as bytes, so that one that cannot be parsed does not end its stream."""

    def __init__(self, answerer: Answerer, guard: Guard, streams: Streams) -> None:
        self._answerer = answerer
        self._guard = guard
        self._streams = streams

    def add_to(self, server: grpc.aio.Server) -> None:
        unary: dict[str, tuple[type[Message], Callable[[Any], Awaitable[Message]]]] = {
            "Suggest": (pb.PredictRequest, self._answerer.suggest),
            "ListModels": (pb.ListModelsRequest, self._answerer.list_models),
            "Learn": (pb.LearnRequest, self._answerer.learn),
            "Forget": (pb.ForgetRequest, self._answerer.forget),
            "ExportProfile": (pb.ExportProfileRequest, self._answerer.export),
        }
        handlers: dict[str, grpc.RpcMethodHandler[Any, Any]]
        handlers = {"Predict": grpc.stream_stream_rpc_method_handler(self._predict)}
        for method, (kind, handle) in unary.items():
            handlers[method] = grpc.stream_unary_rpc_method_handler(
                self._unary(method, kind, handle)
            )
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE, handlers)])

    def _unary(
        self, method: str, kind: type[Request], handle: Callable[[Request], Awaitable[Message]]
    ) -> Callable[[object, Context], Awaitable[bytes]]:
        """As a stream of one, so that the token is checked before the request is read."""

        async def call(_: object, context: Context) -> bytes:
            async def read() -> Request:
                if (data := await context.read()) is grpc.aio.EOF:
                    raise InvalidRequestError("The call has no request.")
                return _parse(kind, data)

            try:
                reply = await self._guard.call(
                    method, _authorization(context), context.peer(), read, handle
                )
            except RefusedError as refused:
                _set_status(context, refused.status.code, refused.status.message)
                return b""
            return reply.SerializeToString()

        return call

    async def _predict(self, _: object, context: Context) -> None:
        try:
            grant = self._guard.tokens.check(_authorization(context))
            stream = self._streams.open(context, grant.expires)
        except ForewordError as error:
            status = self._guard.refusal("Predict", error)
            _set_status(context, status.code, status.message)
            return
        caller = self._guard.caller(grant, context.peer())
        caller.streams += 1
        try:
            await self._converse(stream, caller)
        except grpc.aio.BaseError as error:  # The client has left, or we have ended the stream.
            error.__traceback__ = None  # Else a cycle would keep the call; see `streams`.
        finally:
            caller.streams -= 1
            self._streams.close(stream)

    async def _converse(self, stream: Stream, caller: Caller) -> None:
        """The loop of every keystroke. Reading only after writing is the back-pressure."""
        context = stream.context
        read, write, end_of_stream = context.read, context.write, grpc.aio.EOF
        run = self._answerer.lockstep.run
        while (data := await read()) is not end_of_stream and not stream.ending:
            stream.answering, stream.quiet_seconds = True, 0
            cost = 1 + (len(data) >> COST_SHIFT)
            caller.credit -= cost
            if caller.credit < 0:
                await caller.turn(cost)
            encoded, foreseen = await run(self._reply_to(data))
            del data  # An idle stream would hold a long text until its next one.
            await write(encoded)
            stream.answering = False
            if foreseen:
                await caller.pay(foreseen)
            if stream.ending:
                break
        if stream.ending:
            _set_status(context, *stream.ending)

    async def _reply_to(self, data: bytes) -> tuple[bytes, int]:
        """The reply, and how many bars it foresees."""
        started, request = perf_counter(), None
        try:
            request = _parse(pb.PredictRequest, data)
            reply = await self._answerer.answer(request)
            self._guard.metrics.predicted("Predict", reply, perf_counter() - started)
        except Exception as error:
            status = self._guard.refusal("Predict", error)
            reply = pb.PredictResponse(
                sequence=request.sequence if request else 0,
                error=pb.Error(code=status.number, message=status.message),
            )
            return reply.SerializeToString(), 0
        return reply.SerializeToString(), len(reply.look_ahead) if request.look_ahead else 0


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
