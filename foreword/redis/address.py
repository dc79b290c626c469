"""A Redis URL: the forms that redis-py reads, and one for Sentinel."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from foreword.errors import ForewordError

_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_SENTINEL_OPTIONS = ("sentinel_username", "sentinel_password")
_PORTS = {"redis": 6379, "rediss": 6379, "redis+sentinel": 26379, "rediss+sentinel": 26379}


@dataclass(frozen=True)
class Address:
    """As a string it names the servers, and never the password."""

    servers: list[tuple[str, int]]  # Port 0 marks the path of a Unix socket.
    service: str = ""  # If set, the servers are Sentinels, and this is their name for the primary.
    options: dict[str, Any] = field(default_factory=dict, repr=False)  # redis-py's arguments.

    def __str__(self) -> str:
        hosts = ((f"[{host}]" if ":" in host else host, port) for host, port in self.servers)
        return ",".join(f"{host}:{port}" if port else host for host, port in hosts)

    @classmethod
    def parse(cls, url: str) -> Address:
        """Unlike redis-py's `from_url`, it refuses what it does not understand."""
        try:
            return cls._parse(url.strip())
        except ValueError:
            raise ForewordError(
                "A Redis URL looks like redis://[USER:PASSWORD@]HOST[:PORT][/DB], rediss://... for "
                "TLS, redis+sentinel://HOST[:PORT],.../SERVICE or unix:///PATH. Percent-encode any "
                "/ ? # or @ in a password."
            ) from None

    @classmethod
    def _parse(cls, url: str) -> Address:
        parts = urlsplit(url)
        options: dict[str, Any] = dict(parse_qsl(parts.query))
        known, service, database = ["db"], "", parts.path.strip("/")
        if parts.scheme == "unix" and parts.path:
            servers, database = [(unquote(parts.path), 0)], ""
        elif parts.scheme in _PORTS:
            places = parts.netloc.rpartition("@")[2].split(",")
            servers = [_server(place, _PORTS[parts.scheme]) for place in places]
        else:
            raise ValueError
        if is_sentinel := parts.scheme.endswith("+sentinel"):
            service, _, database = database.partition("/")
            known += _SENTINEL_OPTIONS
        if (is_sentinel and not service) or (len(servers) > 1 and not is_sentinel):
            raise ValueError
        if "@" in service + parts.query + parts.fragment and not parts.password:
            raise ValueError  # What passes for the host may be part of a password.
        if is_tls := parts.scheme.startswith("rediss"):
            known += [*_TLS_FILES, "ssl_check_hostname"]
        if options.keys() - known:
            raise ForewordError(f"A Redis URL of this kind takes only {', '.join(known)}.")
        for name in options.keys() & _TLS_FILES:
            if not Path(options[name]).exists():
                raise ForewordError(f"The file that the Redis URL gives as {name} is missing.")
        if is_tls:
            checks = options.get("ssl_check_hostname", "").lower() not in ("0", "false", "no")
            options |= {"ssl": True, "ssl_check_hostname": checks}
        options["db"] = int(options.get("db", database) or 0)
        for name, value in (("username", parts.username), ("password", parts.password)):
            if value:
                options[name] = unquote(value)
        return cls(servers, unquote(service), options)


def _server(place: str, usual_port: int) -> tuple[str, int]:
    parts = urlsplit(f"//{place}")
    if not (parts.hostname or "").encode("idna") or parts.port == 0:
        raise ValueError
    return str(parts.hostname), parts.port or usual_port
