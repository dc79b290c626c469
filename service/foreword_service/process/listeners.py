"""The addresses that the service listens on, and their TLS."""

import errno
import ipaddress
import socket

from foreword.errors import ForewordError


class Listener:
    """An address, bound before any worker starts: a clash shows at once, and port 0 is settled."""

    def __init__(self, flag: str, address: str, shared: bool = False) -> None:
        """`shared` lets each worker bind it again, as gRPC cannot take over a socket."""
        host, colon, port = address.rpartition(":")
        if not (colon and port.isascii() and port.isdigit() and int(port) < 65_536):
            raise ForewordError(f"{flag} takes HOST:PORT, such as 127.0.0.1:50051, not {address}.")
        try:
            found = socket.getaddrinfo(host.strip("[]") or "0.0.0.0", port, type=socket.SOCK_STREAM)
            family, *_, place = min(found, key=lambda each: each[0])  # IPv4, if there is a choice.
            self.socket = _bound(family, place, False)
            if shared:  # Only now: with SO_REUSEPORT, it would have joined another server.
                place = self.socket.getsockname()
                self.socket.close()
                self.socket = _bound(family, place, True)
        except (OSError, UnicodeError) as error:
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                raise in_use(flag, address) from error
            reason = getattr(error, "strerror", "Not a host name")
            raise ForewordError(f"Cannot listen on {address} ({flag}): {reason}.") from error
        host, port = self.socket.getsockname()[:2]
        self.flag = flag
        self.address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self.is_loopback = ipaddress.ip_address(host).is_loopback


def in_use(flag: str, address: str) -> ForewordError:
    return ForewordError(f"{address} is already in use; stop what listens there, or change {flag}.")


def _bound(family: int, place: tuple[object, ...], shared: bool) -> socket.socket:
    bound = socket.socket(family)
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, shared)
    try:
        bound.bind(place)
    except OSError:
        bound.close()
        raise
    return bound
