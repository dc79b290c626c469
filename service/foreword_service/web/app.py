"""The routes, and the rules and headers that all of them share."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler
from grpc import StatusCode

from foreword_service.access.guard import Guard
from foreword_service.calls import Call
from foreword_service.statuses import Status
from foreword_service.web.api import api_routes, refusal
from foreword_service.web.origins import Origins
from foreword_service.web.script import ENTRY, bar_script

STATIC = Path(__file__).with_name("static")

_FILE_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
}
_PREFLIGHT_HEADERS = {
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Max-Age": "7200",
}


def create_app(calls: Sequence[Call], guard: Guard, origins: Sequence[str] = ()) -> web.Application:
    """`origins` are the other sites whose pages may call. Raises `ForewordError` for a bad one."""
    allowed = Origins(origins, guard.tokens.required)
    routes = api_routes(calls, guard)
    usage = f"Use {', '.join(call.route for call in calls)}."

    @web.middleware
    async def admit(request: web.Request, handler: Handler) -> web.StreamResponse:
        response: web.StreamResponse
        if objection := allowed.objection(request):
            response = refusal(Status(StatusCode.PERMISSION_DENIED, 403, objection))
        elif request.method == hdrs.METH_OPTIONS:
            response = web.Response(status=204, headers=_PREFLIGHT_HEADERS)
        elif missed := request.match_info.http_exception:
            response = refusal(Status(StatusCode.UNIMPLEMENTED, missed.status, usage))
            if allow := missed.headers.get(hdrs.ALLOW):
                response.headers[hdrs.ALLOW] = allow
        else:
            response = await handler(request)
        headers = response.headers
        headers.setdefault(hdrs.CACHE_CONTROL, "no-store")
        headers["X-Content-Type-Options"] = "nosniff"
        headers[hdrs.VARY] = "Origin"
        if (origin := request.headers.get(hdrs.ORIGIN)) and allowed.lists(origin):
            headers[hdrs.ACCESS_CONTROL_ALLOW_ORIGIN] = origin
        return response

    app = web.Application(middlewares=[admit])
    app.add_routes([*routes, _script_route(), *map(_file_route, STATIC.iterdir())])
    return app


def _script_route() -> web.RouteDef:
    script = bar_script()
    version = hashlib.sha256(script.encode()).hexdigest()[:16]

    async def send(request: web.Request) -> web.Response:
        if any(tag.value == version for tag in request.if_none_match or ()):
            response = web.Response(status=304, headers=_FILE_HEADERS)
        else:
            response = web.Response(
                text=script, content_type="text/javascript", headers=_FILE_HEADERS
            )
            response.enable_compression()
        response.etag = version
        return response

    return web.get(f"/{ENTRY}", send)


def _file_route(path: Path) -> web.RouteDef:
    """The files hold no secret, so need no token: the page asks for one."""

    async def send(_: web.Request) -> web.FileResponse:
        return web.FileResponse(path, headers=_FILE_HEADERS)

    return web.get("/" if path.name == "index.html" else f"/{path.name}", send)
