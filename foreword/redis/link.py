"""The connection to one node that every stream's look-ups share."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any

from hiredis import ProtocolError, Reader, ReplyError

from foreword.errors import UnavailableError
from foreword.redis.address import Address, Node

# Lateness is counted in ticks of a timer, not read off a clock. The loop reads its sockets between
# any two ticks, so a stall of our own is never blamed on Redis.
_TICKS = 4
_GIVE_UP_SECONDS = 2.0
_RETRY_SECONDS = 0.2


class Exchange:
    """The commands of one caller, which may go to several nodes."""

    __slots__ = ("future", "may_join", "redirections", "replies", "unanswered")

    def __init__(
        self, future: asyncio.Future[list[Any]], commands: int, may_join: bool = False
    ) -> None:
        self.future = future
        self.may_join = may_join  # It reads what never changes, so an earlier reply will do.
        self.replies: list[Any] = [None] * commands
        self.unanswered = commands
        self.redirections = 0

    def fail(self, node: Node) -> None:
        if not self.future.done():
            self.future.set_exception(UnavailableError(f"Redis at {node} is not answering."))


_Askers = list[tuple[Exchange, int]]  # Each with the place for the reply.


class Link(asyncio.Protocol):
    """Writes once for each turn of the loop, keeps one timer, and reconnects by itself."""

    def __init__(
        self,
        address: Address,
        node: Node,
        timeout: float,
        on_refusal: Callable[[ReplyError, Node, bytes, Exchange, int], None],
    ) -> None:
        self.node = node
        self.up = True  # Until shown otherwise: commands wait for a connection that is being made.
        self.settled = asyncio.Event()  # The first attempt to connect is over.
        self._address = address
        self._on_refusal = on_refusal
        self._loop = asyncio.get_running_loop()
        self._transport: asyncio.Transport | None = None
        self._reader = Reader()
        self._lost = asyncio.Event()
        self._outbox: list[bytes] = []
        self._pending: deque[tuple[_Askers, bytes, int]] = deque()
        self._joinable: dict[bytes, _Askers] = {}
        self._heard = False
        self._tick_due = 0.0
        self._tick = 0
        self._tick_seconds = timeout / _TICKS
        self._patience = max(_GIVE_UP_SECONDS, 2 * timeout)
        self._timer: asyncio.TimerHandle | None = None
        self._task = self._loop.create_task(self._stay_connected())

    def send(self, packed: bytes, exchange: Exchange, place: int) -> None:
        if not self.up:
            exchange.fail(self.node)
            return
        askers = [(exchange, place)]
        # At a cold start every typist wants the same few rows, and those are the largest.
        if exchange.may_join and (first := self._joinable.setdefault(packed, askers)) is not askers:
            first += askers
            return
        if not self._outbox:
            self._loop.call_soon(self._flush)
        self._outbox.append(packed)
        self._pending.append((askers, packed, self._tick))

    def close(self) -> None:
        self.up = False
        self._task.cancel()

    def data_received(self, data: bytes) -> None:
        reader, pending = self._reader, self._pending
        reader.feed(data)
        self._heard = True
        try:
            while (reply := reader.gets()) is not False:
                askers, packed, _ = pending.popleft()
                self._joinable.pop(packed, None)
                for exchange, place in askers:
                    if type(reply) is ReplyError:
                        self._on_refusal(reply, self.node, packed, exchange, place)
                        continue
                    exchange.replies[place] = reply
                    exchange.unanswered -= 1
                    if not exchange.unanswered and not exchange.future.done():
                        exchange.future.set_result(exchange.replies)
        except ProtocolError, IndexError:  # Not Redis, or a reply that nothing asked for.
            self._lost.set()
            self._fail_pending()
        else:
            if not pending and self._transport:
                self.up = True

    def connection_lost(self, exc: Exception | None) -> None:
        self._fail_pending()
        self._transport = None
        self._lost.set()

    def _flush(self) -> None:
        if self._transport and self._outbox and not self._transport.is_closing():
            self._transport.write(b"".join(self._outbox))
            self._outbox.clear()
        if self._timer is None:
            self._set_timer()

    def _set_timer(self) -> None:
        self._heard, self._tick_due = False, self._loop.time() + self._tick_seconds
        self._timer = self._loop.call_at(self._tick_due, self._watch)

    def _watch(self) -> None:
        self._timer = None
        if not self._pending:
            return
        # An overloaded loop reads only a socket's worth for each tick, however quick Redis is.
        if not (self._heard and self._loop.time() - self._tick_due > self._tick_seconds / 2):
            self._tick += 1
        waited = self._tick - self._pending[0][2]
        if waited > _TICKS and self.up:
            # The connection is kept, so a hiccup is over as soon as its late replies are in.
            self.up = False
            self._fail_pending()
        if self._transport and waited * self._tick_seconds > self._patience:
            self._lost.set()
        self._set_timer()

    def _fail_pending(self) -> None:
        for askers, _, _ in self._pending:
            for exchange, _ in askers:
                exchange.fail(self.node)

    async def _stay_connected(self) -> None:
        while True:
            transport = None
            try:
                async with asyncio.timeout(self._patience):
                    transport = await self._connect()
                    await self._greet(transport)
                self._transport, self.up = transport, True
                self.settled.set()
                self._flush()
                await self._lost.wait()
            except OSError, UnavailableError:
                self.up = False
                self.settled.set()
            finally:
                self._transport = None
                if transport:
                    transport.abort()
                self._fail_pending()
                self._pending.clear()
                self._joinable.clear()
                self._outbox.clear()
            # One that Redis closed for being idle is made again at once.
            await asyncio.sleep(0.001 if self.up else _RETRY_SECONDS)

    async def _connect(self) -> asyncio.Transport:
        self._reader = Reader()
        self._lost.clear()
        host, port = self.node
        if port:
            opening = self._loop.create_connection(lambda: self, host, port, ssl=self._address.tls)
        else:
            opening = self._loop.create_unix_connection(lambda: self, host)
        return (await opening)[0]

    async def _greet(self, transport: asyncio.Transport) -> None:
        """Goes ahead of the commands that are waiting."""
        greeting = self._address.greeting
        exchange = Exchange(self._loop.create_future(), len(greeting))
        self._pending.extendleft(([(exchange, 0)], packed, self._tick) for packed in greeting)
        transport.write(b"".join(greeting))
        await exchange.future
