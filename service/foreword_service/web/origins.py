"""Which pages may call the API. A browser names the page in `Origin`, which no script can set."""

import ipaddress
from collections.abc import Sequence
from functools import lru_cache

from aiohttp import hdrs, web
from yarl import URL

from foreword.errors import ForewordError

ANY = "*"


def parse_origin(given: str) -> str:
    """As a browser writes it: lower case, in ASCII, and without a default port."""
    if given == ANY:
        return given
    try:
        url = URL(given)
        is_site = url.scheme and url.host and ANY not in given and not url.user
        if is_site and url.path_qs in ("", "/"):
            return str(url.origin())
    except ValueError:
        pass
    raise ForewordError(
        f"--web-origin takes a scheme and a host, such as https://app.example.com, not {given}."
    )


class Origins:
    def __init__(self, allowed: Sequence[str], has_tokens: bool) -> None:
        self._allowed = {parse_origin(origin) for origin in allowed}
        self._names = {URL(origin).raw_host for origin in self._allowed - {ANY}}
        self._has_tokens = has_tokens

    def lists(self, origin: str) -> bool:
        return origin in self._allowed or ANY in self._allowed

    def objection(self, request: web.Request) -> str | None:
        """Why the request is not to be run.

        Leaving out the CORS headers would not do: a form's POST is sent without asking first.
        """
        origin, host = request.headers.get(hdrs.ORIGIN), request.headers.get(hdrs.HOST, "")
        if origin and self.lists(origin):
            return None
        if origin and origin.partition("://")[2] != host:
            return "This page's origin may not call the service; add it with --web-origin."
        # DNS rebinding: a site points its own name at us, and its page then passes for ours.
        # Such a page has no token. Backends, which send no Origin, may use any name.
        if self._has_tokens or _is_beyond_dns(name := _name(host)) or name in self._names:
            return None
        if origin or _came_by_loopback(request):
            return "The service does not know this host name; add its origin with --web-origin."
        return None


def _name(host: str) -> str:
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return name.lower()


@lru_cache(64)
def _is_beyond_dns(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return name in ("", "localhost") or name.endswith(".localhost")
    return True


def _came_by_loopback(request: web.Request) -> bool:
    place = request.get_extra_info("sockname")
    return not place or ipaddress.ip_address(place[0]).is_loopback
