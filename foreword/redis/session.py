"""A blocking, pipelined connection to a Redis or a whole cluster, for publishing and look-out."""

import socket
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, Self

from hiredis import ProtocolError, Reader, ReplyError

from foreword.errors import ForewordError, UnavailableError
from foreword.redis.address import Address, Node
from foreword.redis.cluster import ASKING, Redirection, Topology
from foreword.redis.commands import Command, pack

_CONNECT_SECONDS = 5
_WINDOW_BYTES = 4_000_000  # Sent but unanswered: enough to keep Redis busy across a network.
_REDIRECTIONS = 8


class FullError(ForewordError):
    """Redis has reached its `maxmemory`."""


class _Errand(NamedTuple):
    place: int
    command: Command
    asking: Node | None = None


class Session:
    """For one thread at a time. After a failure it connects again when next used."""

    def __init__(self, address: Address, timeout: float = 20) -> None:
        self.address = address
        self._timeout = timeout
        self._connections: dict[Node, _Connection] = {}
        self.topology = self._topology_from(address.node)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def rediscover(self) -> None:
        """Asks a cluster again who holds what."""
        *others, last = dict.fromkeys([*self.topology.nodes, self.address.node])
        for node in others:
            with suppress(ForewordError):
                self.topology = self._topology_from(node)
                return
        self.topology = self._topology_from(last)

    def ask(self, node: Node, *words: str) -> Any:
        """A command with no key. A refusal is returned, as a `ReplyError`."""
        with self._in_step():
            connection = self._connection(node)
            connection.send(pack(*words))
            return connection.receive()

    def call(self, command: Command) -> Any:
        return self.run([command])[0]

    def run(self, commands: Iterable[Command]) -> list[Any]:
        """The replies, in order. It takes commands only as fast as Redis does."""
        replies: dict[int, Any] = {}
        errands: Iterable[_Errand] = (_Errand(*each) for each in enumerate(commands))
        with self._in_step():
            for _ in range(_REDIRECTIONS):
                redirected = []
                for errand, node, reply in self._pipeline(errands):
                    if isinstance(reply, ReplyError):
                        redirected.append(self._redirect(errand, node, reply))
                    else:
                        replies[errand.place] = reply
                if not redirected:
                    return [replies[place] for place in range(len(replies))]
                errands = redirected
        raise UnavailableError("The Redis Cluster's nodes disagree about who holds a key.")

    def _pipeline(self, errands: Iterable[_Errand]) -> Iterator[tuple[_Errand, Node, Any]]:
        sent: deque[tuple[_Errand, _Connection]] = deque()
        unanswered = 0

        def oldest() -> tuple[_Errand, Node, Any]:
            nonlocal unanswered
            errand, connection = sent.popleft()
            unanswered -= len(errand.command.packed)
            if errand.asking:
                connection.receive()
            return errand, connection.node, connection.receive()

        for errand in errands:
            slot, packed = errand.command
            connection = self._connection(errand.asking or self.topology.owners[slot])
            connection.send(ASKING + packed if errand.asking else packed)
            sent.append((errand, connection))
            unanswered += len(packed)
            while unanswered > _WINDOW_BYTES:
                yield oldest()
        while sent:
            yield oldest()

    def _redirect(self, errand: _Errand, node: Node, error: ReplyError) -> _Errand:
        if not (redirection := Redirection.read(error, node)):
            raise _refusal(error, node)
        if redirection.lasting:
            self.topology.owners[redirection.slot] = redirection.node
        return errand._replace(asking=None if redirection.lasting else redirection.node)

    def _topology_from(self, node: Node) -> Topology:
        return Topology.read(self.ask(node, "CLUSTER", "SLOTS"), node)

    def _connection(self, node: Node) -> _Connection:
        if node not in self._connections:
            self._connections[node] = connection = _Connection(self.address, node, self._timeout)
            for packed in self.address.greeting:
                connection.send(packed)
                if isinstance(reply := connection.receive(), ReplyError):
                    raise _refusal(reply, node)
        return self._connections[node]

    @contextmanager
    def _in_step(self) -> Iterator[None]:
        """Replies left unread would pass for those of later commands."""
        try:
            yield
        except BaseException:
            self.close()
            raise


class _Connection:
    def __init__(self, address: Address, node: Node, timeout: float) -> None:
        self.node = node
        self._reader = Reader()
        tls = address.tls
        try:
            if node.port:
                self._socket = socket.create_connection(node, min(timeout, _CONNECT_SECONDS))
                self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            else:
                self._socket = socket.socket(socket.AF_UNIX)
                self._socket.connect(node.host)
            if tls:
                self._socket = tls.wrap_socket(self._socket, server_hostname=node.host)
        except OSError as error:
            raise self._unreachable(error) from error
        self._socket.settimeout(timeout)
        self._output = self._socket.makefile("wb", 16_384)

    def send(self, packed: bytes) -> None:
        try:
            self._output.write(packed)
        except OSError as error:
            raise self._unreachable(error) from error

    def receive(self) -> Any:
        try:
            while (reply := self._reader.gets()) is False:
                self._output.flush()
                if not (received := self._socket.recv(65_536)):
                    raise ConnectionResetError("it closed the connection")
                self._reader.feed(received)
        except OSError as error:
            raise self._unreachable(error) from error
        except ProtocolError as error:
            raise UnavailableError(f"The server at {self.node} is not Redis.") from error
        return reply

    def close(self) -> None:
        self._socket.setblocking(False)  # Closing flushes, and must not wait on a frozen Redis.
        with suppress(OSError):
            self._output.close()
        self._socket.close()

    def _unreachable(self, error: OSError) -> UnavailableError:
        return UnavailableError(
            f"Redis at {self.node} cannot be reached ({error.strerror or error}). "
            "Check that it runs there, and whether it uses TLS (rediss://)."
        )


def _refusal(error: ReplyError, node: Node) -> ForewordError:
    # Redis quotes the arguments of a command that it does not know, and one may be a password.
    reason = str(error).partition(", with args")[0].partition(" script: ")[0].rstrip(".? ")
    kind = reason.partition(" ")[0]
    if kind == "OOM":
        return FullError(f"Redis at {node} is out of memory; raise its maxmemory, or drop a model.")
    if kind in ("NOAUTH", "WRONGPASS"):
        return ForewordError(
            f"Redis at {node} wants the right password: use redis://[USER]:PASSWORD@HOST."
        )
    passing = kind in ("LOADING", "BUSY", "CLUSTERDOWN", "MASTERDOWN", "TRYAGAIN")
    return (UnavailableError if passing else ForewordError)(f"Redis at {node} refused: {reason}.")
