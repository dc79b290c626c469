"""The unary RPCs as JSON over HTTP."""

import asyncio
from collections.abc import Sequence

from aiohttp import hdrs, web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from google.protobuf.message import Message
from grpc import StatusCode

from foreword.errors import InvalidRequestError, OverloadedError
from foreword_service.access.guard import MAX_REQUEST_BYTES, Guard, RefusedError
from foreword_service.calls import Call
from foreword_service.statuses import Status
from foreword_service.web.messages import parse, serialise

BODY_SECONDS = 30
_PACKET_BYTES = 1200
_TOO_LARGE = f"A request has at most {MAX_REQUEST_BYTES:,} bytes."


def api_routes(calls: Sequence[Call], guard: Guard) -> list[web.RouteDef]:
    def handler(call: Call) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            async def read() -> Message:
                body = await _body(request) if request.method == "POST" else b"{}"
                return parse(call.request_type, body)

            authorization = request.headers.get(hdrs.AUTHORIZATION)
            peer = f"http {request.get_extra_info('peername')}"
            try:
                reply = await guard.call(call, authorization, peer, read)
            except RefusedError as refused:
                status = refused.status
                # gRPC has one code for too many and too large, but only one is worth a retry.
                return refusal(
                    status._replace(http=413) if status.message == _TOO_LARGE else status
                )
            body = serialise(reply)
            response = web.Response(body=body, content_type="application/json")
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


async def _body(request: web.Request) -> bytes:
    """Whatever its Content-Type, as curl sends a form's by default."""
    if (request.content_length or 0) > MAX_REQUEST_BYTES:
        raise OverloadedError(_TOO_LARGE)
    try:
        async with asyncio.timeout(BODY_SECONDS):
            return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise OverloadedError(_TOO_LARGE) from None
    except TimeoutError:
        raise InvalidRequestError(f"The body did not arrive within {BODY_SECONDS} s.") from None
    except web.RequestPayloadError, HttpProcessingError, OSError:
        raise InvalidRequestError("The body is cut short, or not in its stated encoding.") from None
