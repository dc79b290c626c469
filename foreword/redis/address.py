"""A Redis URL, in the form that redis-py and redis-cli read."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from foreword.errors import ForewordError
from foreword.redis.commands import pack

if TYPE_CHECKING:
    from ssl import SSLContext

_TLS_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile", "ssl_check_hostname")


class Node(NamedTuple):
    """One server. Port 0 makes `host` the path of a Unix socket."""

    host: str
    port: int

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}" if self.port else self.host


@dataclass(frozen=True)
class Address:
    """Messages name the `node`, and never the URL, which may hold a password."""

    node: Node
    database: int = 0
    username: str = ""
    password: str = field(default="", repr=False)
    tls_options: dict[str, str] | None = None

    @classmethod
    def parse(cls, url: str) -> Address:
        malformed = ForewordError(
            "A Redis URL looks like redis://[USER:PASSWORD@]HOST[:PORT][/DB], rediss://... for TLS "
            "or unix:///PATH. Percent-encode any / ? # or @ in a password."
        )
        try:
            parts = urlsplit(url.strip())
            options = dict(parse_qsl(parts.query))
            if parts.scheme == "unix" and parts.path:
                node, database = Node(unquote(parts.path), 0), "0"
            elif parts.scheme in ("redis", "rediss") and parts.hostname and parts.port != 0:
                node, database = Node(parts.hostname, parts.port or 6379), parts.path.strip("/")
                node.host.encode("idna")
            else:
                raise malformed
            number = int(options.pop("db", database) or 0)
        except ValueError:
            raise malformed from None
        if "@" in parts.query + parts.fragment and not parts.password:
            raise malformed  # What passes for the host may be part of a password.
        tls = parts.scheme == "rediss"
        if options.keys() - (_TLS_OPTIONS if tls else ()):
            raise ForewordError(
                f"A Redis URL's options are db and, with rediss://, {', '.join(_TLS_OPTIONS)}."
            )
        username, password = unquote(parts.username or ""), unquote(parts.password or "")
        return cls(node, number, username, password, options if tls else None)

    @property
    def greeting(self) -> list[bytes]:
        """The commands that open a connection."""
        commands: list[tuple[str | int, ...]] = []
        if self.username or self.password:
            commands.append(("AUTH", *filter(None, [self.username]), self.password))
        if self.database:
            commands.append(("SELECT", self.database))
        return [pack(*command) for command in (*commands, ("PING",))]

    @property
    def checks_hostname(self) -> bool:
        value = (self.tls_options or {}).get("ssl_check_hostname", "true")
        return value.lower() not in ("0", "false", "no")

    @cached_property
    def tls(self) -> SSLContext | None:
        if (options := self.tls_options) is None:
            return None
        import ssl

        try:
            context = ssl.create_default_context(cafile=options.get("ssl_ca_certs"))
            if "ssl_certfile" in options:
                context.load_cert_chain(options["ssl_certfile"], options.get("ssl_keyfile"))
        except OSError as error:
            raise ForewordError(
                f"A certificate or key that the Redis URL names cannot be read: {error.strerror}."
            ) from error
        context.check_hostname = self.checks_hostname
        return context
