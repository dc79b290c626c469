"""The unary RPCs as JSON over HTTP."""

import asyncio
from collections.abc import Sequence

from aiohttp import hdrs, web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from google.protobuf.message import Message
from grpc import StatusCode

from foreword.errors import InvalidRequestError, OverloadedError
from foreword.v1.predictor_pb2 import ExportProfileResponse
from foreword_service.access.guard import Guard, RefusedError
from foreword_service.calls import Call
from foreword_service.statuses import Status
from foreword_service.web.messages import parse, serialise

_PACKET_BYTES = 1200
_LONG_BYTES = 65_536  # Past this, a body is compressed in a thread.
_TOO_LARGE = "A request has at most"


def api_routes(calls: Sequence[Call], guard: Guard) -> list[web.RouteDef]:
    def handler(call: Call) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            async def read() -> Message:
                body = (
                    await _body(request, guard.limits.request_bytes)
                    if request.method == "POST"
                    else b"{}"
                )
                return parse(call.request_type, body)

            authorization = request.headers.get(hdrs.AUTHORIZATION)
            peer = f"http {request.get_extra_info('peername')}"
            try:
                reply = await guard.call(call, authorization, peer, read)
            except RefusedError as refused:
                status = refused.status
                # gRPC has one code for too many and too large, but only one is worth a retry.
                return refusal(
                    status._replace(http=413) if status.message.startswith(_TOO_LARGE) else status
                )
            is_long = isinstance(reply, ExportProfileResponse)
            body = await asyncio.to_thread(serialise, reply) if is_long else serialise(reply)
            response = web.Response(
                body=body, content_type="application/json", zlib_executor_size=_LONG_BYTES
            )
            if len(body) > _PACKET_BYTES:  # Look-ahead repeats each field's name many times.
                response.enable_compression()
            return response

        return handle

    routes = ((call.route.split(), handler(call)) for call in calls)
    return [web.route(verb, path, handle) for (verb, path), handle in routes]


def refusal(status: Status) -> web.Response:
    error = {"code": status.number, "status": status.code.name, "message": status.message}
    response = web.json_response({"error": error}, status=status.http)
    if status.code is StatusCode.UNAUTHENTICATED:
        response.headers[hdrs.WWW_AUTHENTICATE] = "Bearer"
    return response


async def _body(request: web.Request, most: int) -> bytes:
    """Whatever its Content-Type, as curl sends a form's by default."""
    body = bytearray()  # `request.read` would keep it for as long as the connection is idle.
    try:
        while max(request.content_length or 0, len(body)) <= most:
            if not (piece := await request.content.readany()):
                return bytes(body)
            body += piece
    except web.RequestPayloadError, HttpProcessingError, OSError:
        raise InvalidRequestError("The body is cut short, or not in its stated encoding.") from None
    raise OverloadedError(f"{_TOO_LARGE} {most:,} bytes.")
