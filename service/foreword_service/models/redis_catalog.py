"""The models that are published in Redis, followed as they change."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from foreword.errors import DamagedModelError, ForewordError, UnavailableError
from foreword.ranking.types import Policy
from foreword.redis.address import Address
from foreword.redis.layout import Edition, Record, read_records
from foreword.redis.router import Router
from foreword.redis.session import Session
from foreword.redis.store import RedisStore
from foreword_service.models.catalog import Catalog, Served
from foreword_service.process.garbage import free_gradually
from foreword_service.statuses import status_of
from foreword_service.telemetry.logs import log

if TYPE_CHECKING:
    from redis.asyncio import Redis, RedisCluster

_POLL_SECONDS = 0.5
_LEAST_POLL_SECONDS = 0.05
_TIMEOUT_SECONDS = 2
_NEW_MODEL_SECONDS = 5
_SWITCH_SECONDS = 0.00005


class RedisCatalog(Catalog):
    """A model stays in service, as best it can, until it is replaced or dropped on purpose."""

    def __init__(self, url: str, policy: Policy, timeout: float, only: Sequence[str] = ()) -> None:
        super().__init__()
        self._session = Session(Address.parse(url), max(_TIMEOUT_SECONDS, timeout))
        self.router = Router(self._session.address, self._session.topology, timeout)
        self._policy = policy
        self._only = only
        self._stores: dict[str, RedisStore] = {}
        self._records: dict[str, bytes] = {}  # Those that have been acted on.
        self._faults: dict[str, str] = {}  # By the name of the model.
        self._unreachable = ""
        self._reported: set[str] = set()
        self._wanted = asyncio.Event()
        self._next_look: asyncio.Future[None] = asyncio.Future()
        self._follower: asyncio.Task[None] | None = None

    async def start(self) -> None:
        await self._look()
        await self.router.settle()
        if not self.models:
            if self._faults:
                raise DamagedModelError(next(iter(self._faults.values())))
            log.warning("no model is published yet; publish one with `foreword load`")
        self._follower = asyncio.create_task(self._follow())

    @cached_property
    def client(self) -> Redis | RedisCluster:
        """A general client for the same Redis."""
        from foreword.redis.client import general_client

        return general_client(self._session.address, self._session.topology.is_cluster)

    @property
    def whole(self) -> bool:
        return bool(self.models) and not self._troubles()

    async def close(self) -> None:
        if self._follower:
            self._follower.cancel()
        self.router.close()
        self._session.close()
        if "client" in vars(self):
            await self.client.aclose()

    async def _missing(self, name: str) -> Served:
        """It may have been published a moment ago, so look before refusing."""
        if not self._unreachable and self.router.up:
            self._wanted.set()
            await asyncio.wait([self._next_look], timeout=_NEW_MODEL_SECONDS)
        if name in self.models:
            return self.models[name]
        if name in self._faults:
            raise UnavailableError(self._faults[name])
        if self._unreachable or not self.router.up:
            raise UnavailableError("This replica does not hold that model, and Redis is down.")
        return await super()._missing(name)

    async def _follow(self) -> None:
        while True:
            await asyncio.sleep(_LEAST_POLL_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._wanted.wait()
            self._wanted.clear()
            looked, self._next_look = self._next_look, asyncio.Future()
            try:
                await self._look()
                self._unreachable = ""
            except ForewordError as error:
                self._unreachable = str(error)
            except Exception:
                log.exception("cannot follow the published models")
            looked.set_result(None)
            self._report()

    async def _look(self) -> None:
        session, router = self._session, self.router
        if session.topology.is_cluster and (self._unreachable or router.moved or not router.up):
            await asyncio.to_thread(session.rediscover)
            router.follow(session.topology)
        records = await asyncio.to_thread(read_records, session)
        self._faults = {name: fault for name, fault in self._faults.items() if name in records}
        for name in self.models.keys() - records:
            self._faults[name] = f"The model {name} has left Redis; load it again."
            self._records.pop(name, None)
        for name, stored in records.items():
            if stored != self._records.get(name) and (not self._only or name in self._only):
                try:
                    await self._adopt(name, Record.decode(name, stored))
                except UnavailableError:
                    raise  # Only this is worth trying again before the record changes.
                except Exception as error:
                    self._faults[name] = status_of(error).message
                self._records[name] = stored

    async def _adopt(self, name: str, record: Record) -> None:
        held, in_service = self._stores.get(name), self.models.get(name)
        if not (record.live or record.dropped):
            return  # A first load is under way.
        if record.live and (not held or held.edition.prefix != record.live.prefix):
            self._stores[name], served = await asyncio.to_thread(self._prepare, record.live)
            self._serve(name, served)
        elif record.dropped and held:
            del self.models[name], self._stores[name]
            log.info("model dropped", model=name)
        if self._faults.pop(name, None) and held:
            held.lost_pages = False  # Redis has come back with what it had.
        if held and held is not self._stores.get(name):
            free_gradually(in_service)

    def _prepare(self, edition: Edition) -> tuple[RedisStore, Served]:
        store = RedisStore(edition, self._session, self.router)
        # The loop gives up the GIL several times a keystroke, and would wait 5 ms to get it back.
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            return store, Served.prepare(store, self._policy)
        finally:
            sys.setswitchinterval(usual)

    def _troubles(self) -> set[str]:
        troubles = set(self._faults.values())
        if self._unreachable or not self.router.up:
            troubles.add(self._unreachable or "Redis is not answering in time.")
        for name, store in self._stores.items():
            if store.lost_pages:
                troubles.add(f"Part of the model {name} has left Redis; load it again.")
        return troubles

    def _report(self) -> None:
        troubles = self._troubles()
        for trouble in troubles - self._reported:
            log.warning("degraded", cause=trouble)
        if self._reported and not troubles:
            log.info("recovered")
        self._reported = troubles
