"""One serving process: one event loop, and every listener."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import grpc
import uvloop
from grpc_health.v1.health_pb2 import HealthCheckResponse

from foreword.redis.profiles import ProfileStore
from foreword_service.access.guard import UNREAD_BYTES, Guard
from foreword_service.access.tls import Tls
from foreword_service.access.tokens import Tokens
from foreword_service.answering.answers import Answerer
from foreword_service.calls import Call, unary_calls
from foreword_service.models.catalog import Catalog
from foreword_service.models.redis_catalog import RedisCatalog
from foreword_service.process.listeners import Listener, in_use
from foreword_service.process.scheduling import wake_without_preempting
from foreword_service.profiles import ProfileChanges, Profiles
from foreword_service.rpc.servicer import (
    SERVER_OPTIONS,
    SERVICE,
    Health,
    PredictorServicer,
    Reflection,
)
from foreword_service.rpc.streams import Streams
from foreword_service.settings import Settings
from foreword_service.telemetry.logs import log
from foreword_service.telemetry.metrics import Metrics, SharedCounters

if TYPE_CHECKING:
    from aiohttp.web import Application

    from foreword_service.answering.neural import Neural

GRACE_SECONDS = 2
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


@dataclass(frozen=True)
class Plan:
    """What is checked and settled once, for all the workers."""

    settings: Settings
    listeners: dict[str, Listener]
    tls: Tls | None
    tokens: Tokens
    counters: SharedCounters
    profile_changes: ProfileChanges


def work(plan: Plan, number: int, on_ready: Callable[[], None], parent: int | None = None) -> None:
    """Serves until a signal says to stop, or the process `parent` is gone."""
    wake_without_preempting()
    uvloop.run(_Worker(plan, number, parent).run(on_ready))


class _Worker:
    def __init__(self, plan: Plan, number: int, parent: int | None) -> None:
        self._plan = plan
        self._parent = parent
        self._guard = Guard(plan.tokens, plan.settings.limits, Metrics(plan.counters, number))
        self._streams = Streams(plan.settings.limits, self._guard.metrics)
        self._stop = asyncio.Event()
        self._reported_health: dict[str, int] = {}

    async def run(self, on_ready: Callable[[], None]) -> None:
        async with AsyncExitStack() as self._stack:
            self._catalog = await self._open_catalog()
            profiles = self._open_profiles()
            answerer = Answerer(self._catalog, profiles, self._open_neural())
            calls = unary_calls(answerer, self._catalog, profiles)
            self._refresh_secrets()  # A worker that replaces another inherits old ones.
            loop = asyncio.get_running_loop()
            for stop_signal in STOP_SIGNALS:
                loop.add_signal_handler(stop_signal, self._stop.set)
            await self._serve_http(calls)
            await self._serve_grpc(answerer, calls)
            on_ready()
            await self._tick_until_stopped()
            log.info("stopping")

    async def _open_catalog(self) -> Catalog:
        settings = self._plan.settings
        if not settings.redis:
            return Catalog.from_files(settings.model_files, settings.policy)
        timeout = settings.redis_timeout_ms / 1000
        catalog = RedisCatalog(settings.redis, settings.policy, timeout, settings.only)
        self._stack.push_async_callback(catalog.close)
        await catalog.start()
        return catalog

    def _open_profiles(self) -> Profiles | None:
        catalog, settings = self._catalog, self._plan.settings
        if not isinstance(catalog, RedisCatalog):
            return None
        store = ProfileStore(catalog.client)
        changes, metrics = self._plan.profile_changes, self._guard.metrics
        profiles = Profiles(store, catalog.batcher, changes, settings, metrics)
        self._stack.callback(asyncio.create_task(profiles.sweep_forever()).cancel)
        return profiles

    def _open_neural(self) -> Neural | None:
        settings = self._plan.settings
        if not settings.neural:
            return None
        from foreword_service.answering.neural import Neural

        models, primers = self._catalog.models, settings.neural_primers
        for name in primers.keys() - models.keys():
            log.warning("a primer names no model that is served yet", model=name)
        neural = Neural(settings.neural, settings.neural_language, primers, models.values())
        self._stack.push_async_callback(neural.close)
        return neural

    def _is_ready(self) -> bool:
        """Redis being down leaves it ready: else every replica would leave service together."""
        return bool(self._catalog.models) and not self._stop.is_set()

    async def _serve_grpc(self, answerer: Answerer, calls: list[Call]) -> None:
        plan, listener = self._plan, self._plan.listeners["grpc"]
        shared = plan.settings.workers > 1
        options = [
            ("grpc.so_reuseport", int(shared)),
            ("grpc.max_receive_message_length", plan.settings.limits.request_bytes),
        ]
        server = grpc.aio.server(options=[*SERVER_OPTIONS, *options])
        self._health = Health(self._guard)
        self._health.add_to(server)
        Reflection(self._guard).add_to(server)
        PredictorServicer(answerer, self._guard, self._streams).add_to(server, calls)
        await self._update_health()
        listener.socket.close()
        try:
            if plan.tls:
                server.add_secure_port(listener.address, plan.tls.for_grpc())
            else:
                server.add_insecure_port(listener.address)
        except RuntimeError as error:
            raise in_use(listener.flag, listener.address) from error
        await server.start()

        async def drain() -> None:
            await self._health.enter_graceful_shutdown()
            # The port closes first, so that a client whose stream ends goes to another replica.
            stopping = asyncio.create_task(server.stop(GRACE_SECONDS))
            await asyncio.sleep(0.01)
            self._streams.drain()
            await stopping

        self._stack.push_async_callback(drain)

    async def _serve_http(self, calls: list[Call]) -> None:
        listeners = self._plan.listeners
        if "web" in listeners:
            from foreword_service.web import create_app

            app = create_app(calls, self._guard, self._plan.settings.web_origins)
            await self._serve_app(app, listeners["web"])
        if "metrics" in listeners:
            from foreword_service.telemetry.monitoring import create_monitor

            monitor = create_monitor(self._guard, self._catalog, self._is_ready)
            await self._serve_app(monitor, listeners["metrics"])

    async def _serve_app(self, app: Application, listener: Listener) -> None:
        from aiohttp.web import AppRunner, SockSite

        runner = AppRunner(
            app, access_log=None, shutdown_timeout=GRACE_SECONDS / 2, read_bufsize=UNREAD_BYTES
        )
        await runner.setup()
        self._stack.push_async_callback(runner.cleanup)
        tls = self._plan.tls
        try:
            listener.socket.listen()  # uvloop would hide a failure to.
            await SockSite(
                runner, listener.socket, ssl_context=tls.for_http() if tls else None
            ).start()
        except OSError as error:
            raise in_use(listener.flag, listener.address) from error

    async def _tick_until_stopped(self) -> None:
        while self._parent in (None, os.getppid()):
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await self._stop.wait()
                    return
            self._refresh_secrets()
            self._streams.sweep()
            self._guard.sweep()
            await self._update_health()

    def _refresh_secrets(self) -> None:
        if self._plan.tokens.refresh():
            self._streams.check_again(self._plan.tokens)
        if self._plan.tls:
            self._plan.tls.refresh()

    async def _update_health(self) -> None:
        ready = self._is_ready()
        for name, well in (("", ready), (SERVICE, ready), ("store", self._catalog.whole)):
            status = HealthCheckResponse.SERVING if well else HealthCheckResponse.NOT_SERVING
            if self._reported_health.get(name) != status:
                self._reported_health[name] = status
                await self._health.set(name, status)
