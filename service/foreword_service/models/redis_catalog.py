"""The models that are published in Redis, followed as they change."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from redis.asyncio import Redis, SentinelConnectionPool
from redis.exceptions import NoPermissionError, ResponseError

from foreword.engine.request import Policy
from foreword.errors import DamagedModelError, ForewordError, UnavailableError
from foreword.redis.address import Address
from foreword.redis.batching import Batcher
from foreword.redis.connection import FAILURES, connect_async, explain, pipeline_of
from foreword.redis.layout import RECORDS, Edition, Record, by_name
from foreword.redis.store import RedisStore
from foreword_service.access.tokens import Grant
from foreword_service.models.catalog import Catalog, Served
from foreword_service.statuses import status_of
from foreword_service.telemetry.logs import log

_POLL_SECONDS = 0.5
_LEAST_POLL_SECONDS = 0.05
_TIMEOUT_SECONDS = 2
_NEW_MODEL_SECONDS = 5
_SWITCH_SECONDS = 0.00005


class RedisCatalog(Catalog):
    """A model stays in service, as best it can, until it is replaced or dropped on purpose."""

    def __init__(self, url: str, policy: Policy, timeout: float, only: Sequence[str] = ()) -> None:
        super().__init__()
        self._address = Address.parse(url)
        self.client: Any = connect_async(self._address, max(_TIMEOUT_SECONDS, timeout))
        self.batcher = Batcher(self.client, timeout)
        self._policy = policy
        self._only = only
        self._stores: dict[str, RedisStore] = {}
        self._records: dict[str, bytes] = {}  # Those that have been acted on.
        self._faults: dict[str, str] = {}  # By the name of the model.
        self._unreachable = ""
        self._read_only = False
        self._reported: set[str] = set()
        self._wanted = asyncio.Event()
        self._next_poll: asyncio.Future[None] = asyncio.Future()
        self._follower: asyncio.Task[None] | None = None

    async def start(self) -> None:
        await self._poll()
        if not self.models:
            if self._faults:
                raise DamagedModelError(next(iter(self._faults.values())))
            log.warning("no model is published yet; publish one with `foreword load`")
        self._follower = asyncio.create_task(self._follow())

    @property
    def whole(self) -> bool:
        return bool(self.models) and not self._problems()

    async def close(self) -> None:
        if self._follower:
            self._follower.cancel()
        self.batcher.close()
        await self.client.aclose()

    async def _missing(self, name: str, grant: Grant) -> Served:
        """It may have been published a moment ago, so look before refusing."""
        if not self._unreachable and self.batcher.up:
            self._wanted.set()
            await asyncio.wait([self._next_poll], timeout=_NEW_MODEL_SECONDS)
        if name in self.models:
            return self.models[name]
        if name in self._faults:
            raise UnavailableError(self._faults[name])
        if self._unreachable or not self.batcher.up:
            raise UnavailableError("This replica does not hold that model, and Redis is down.")
        return await super()._missing(name, grant)

    async def _follow(self) -> None:
        while True:
            await asyncio.sleep(_LEAST_POLL_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._wanted.wait()
            self._wanted.clear()
            polled, self._next_poll = self._next_poll, asyncio.Future()
            try:
                await self._poll()
                self._unreachable = ""
            except ForewordError as error:
                self._unreachable = str(error)
            except Exception:
                log.exception("cannot follow the published models")
            polled.set_result(None)
            self._report()

    async def _poll(self) -> None:
        try:
            await self._follow_primary()
            await self._follow_records(by_name(await self.client.hgetall(RECORDS)))
        except FAILURES as error:
            raise explain(error, self._address) from None

    async def _follow_primary(self) -> None:
        """Leaves a primary that has been replaced, without waiting for a Learn to fail there."""
        pool = self.client.connection_pool if isinstance(self.client, Redis) else None
        if isinstance(pool, SentinelConnectionPool):
            with suppress(*FAILURES):  # The primary may be well though its Sentinels are not.
                await pool.get_master_address()  # type: ignore[no-untyped-call]
        try:
            with suppress(NoPermissionError):
                await self.client.hdel(RECORDS, "")  # No model has that name.
            self._read_only = False
        except ResponseError:
            self._read_only = True
            if pool:
                await pool.disconnect(inuse_connections=False)

    async def _follow_records(self, records: dict[str, bytes]) -> None:
        self._faults = {name: fault for name, fault in self._faults.items() if name in records}
        for name in self.models.keys() - records:
            self._faults[name] = f"The model {name} has left Redis; load it again."
            self._records.pop(name, None)
        for name, stored in records.items():
            if stored != self._records.get(name) and (not self._only or name in self._only):
                try:
                    await self._adopt(name, Record.decode(name, stored))
                except FAILURES:
                    raise  # Only this is worth trying again before the record changes.
                except Exception as error:
                    self._faults[name] = status_of(error).message
                self._records[name] = stored

    async def _adopt(self, name: str, record: Record) -> None:
        held = self._stores.get(name)
        if not (record.live or record.dropped):
            return  # A first load is under way.
        if record.live and (not held or held.edition.prefix != record.live.prefix):
            head = await pipeline_of(self.client, record.live.head_reads).execute()
            self._stores[name], served = await asyncio.to_thread(self._prepare, record.live, head)
            self._serve(name, served)
        elif record.dropped and held:
            del self.models[name], self._stores[name]
            log.info("model dropped", model=name)
        if self._faults.pop(name, None) and held:
            held.lost_pages = False  # Redis has come back with what it had.

    def _prepare(self, edition: Edition, head: list[bytes | None]) -> tuple[RedisStore, Served]:
        store = RedisStore(edition, head, self.batcher)
        # The loop gives up the GIL several times a keystroke, and would wait 5 ms to get it back.
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            return store, Served.prepare(store, self._policy)
        finally:
            sys.setswitchinterval(usual)

    def _problems(self) -> set[str]:
        problems = set(self._faults.values())
        if self._unreachable or not self.batcher.up:
            problems.add(self._unreachable or "Redis is not answering in time.")
        if self._read_only:
            problems.add("Redis refuses writes, as a replica does, so profiles cannot change.")
        for name, store in self._stores.items():
            if store.lost_pages:
                problems.add(f"Part of the model {name} has left Redis; load it again.")
        return problems

    def _report(self) -> None:
        problems = self._problems()
        for problem in problems - self._reported:
            log.warning("degraded", cause=problem)
        if self._reported and not problems:
            log.info("recovered")
        self._reported = problems
