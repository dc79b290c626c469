"""Sends each command to the node that holds its key, without blocking."""

import asyncio
from collections.abc import Sequence
from typing import Any

from hiredis import ReplyError

from foreword.redis.address import Address, Node
from foreword.redis.cluster import ASKING, Redirection, Topology
from foreword.redis.link import Exchange, Link

_REDIRECTIONS_PER_COMMAND = 4


class Router:
    """Make it inside the event loop that will use it. `timeout` is in seconds."""

    def __init__(self, address: Address, topology: Topology, timeout: float) -> None:
        self._address = address
        self._timeout = timeout
        self._loop = asyncio.get_running_loop()
        self._links: dict[Node, Link] = {}
        self.follow(topology)

    @property
    def up(self) -> bool:
        return all(link.up for link in self._links.values())

    def follow(self, topology: Topology) -> None:
        """Takes a fresh map of the cluster. Its owner fetches one when `moved`, or not `up`."""
        self.moved = False
        links = {node: self._link(node) for node in set(topology.owners)}
        self._by_slot = list(map(links.__getitem__, topology.owners))
        for node in self._links.keys() - links:
            # One that is up may be taking over a slot, or have replies on their way.
            if not self._links[node].up:
                self._links.pop(node).close()

    async def settle(self) -> None:
        """Waits until every node has been tried once."""
        for link in list(self._links.values()):
            await link.settled.wait()

    def close(self) -> None:
        for link in self._links.values():
            link.close()

    def ask(
        self, commands: Sequence[tuple[int, bytes]], may_join: bool = False
    ) -> asyncio.Future[list[Any]]:
        """The replies to one or more (slot, packed command), or an `UnavailableError`."""
        exchange = Exchange(self._loop.create_future(), len(commands), may_join)
        for place, (slot, packed) in enumerate(commands):
            self._by_slot[slot].send(packed, exchange, place)
        return exchange.future

    def _link(self, node: Node) -> Link:
        if node not in self._links:
            self._links[node] = Link(self._address, node, self._timeout, self._redirect)
        return self._links[node]

    def _redirect(
        self, error: ReplyError, node: Node, packed: bytes, exchange: Exchange, place: int
    ) -> None:
        redirection = Redirection.read(error, node)
        exchange.redirections += 1
        most = _REDIRECTIONS_PER_COMMAND * len(exchange.replies)
        if not redirection or exchange.redirections > most:
            exchange.fail(node)
            return
        link = self._link(redirection.node)
        if redirection.lasting:
            self._by_slot[redirection.slot] = link
            self.moved = True
        else:
            exchange.may_join = False  # ASKING holds only for the command that follows it.
            exchange.unanswered += 1  # Its OK is overwritten by the reply that follows.
            link.send(ASKING, exchange, place)
        link.send(packed, exchange, place)
