"""Checks the settings, takes the ports and runs the workers."""

import resource
import signal
from contextlib import suppress

from foreword.errors import ForewordError
from foreword_service.access.tls import Tls
from foreword_service.access.tokens import Tokens
from foreword_service.process.listeners import Listener
from foreword_service.process.supervisor import supervise
from foreword_service.process.worker import STOP_SIGNALS, Plan, work
from foreword_service.profiles import ProfileChanges
from foreword_service.settings import Settings
from foreword_service.telemetry.logs import log
from foreword_service.telemetry.metrics import SharedCounters


def serve(settings: Settings) -> None:
    """Returns after SIGTERM or SIGINT."""
    plan = _plan(settings)

    def announce() -> None:
        scheme = "https" if plan.tls else "http"
        places = {
            name: each.address if name == "grpc" else f"{scheme}://{each.address}"
            for name, each in plan.listeners.items()
        }
        log.info("serving", **places, workers=settings.workers)

    # Each typist is a connection, and the usual soft limit is 1,024.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    for stop_signal in STOP_SIGNALS:  # SIGINT too: a shell's background job starts ignoring it.
        signal.signal(stop_signal, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        if settings.workers == 1:
            work(plan, 0, announce)
        else:
            supervise(plan, announce)


def _plan(settings: Settings) -> Plan:
    tokens = Tokens(settings.tokens, settings.token_files, settings.jwt_keys, settings.jwt_audience)
    if bool(settings.tls_cert) != bool(settings.tls_key):
        raise ForewordError("TLS needs both --tls-cert and --tls-key.")
    tls = (
        Tls(settings.tls_cert, settings.tls_key) if settings.tls_cert and settings.tls_key else None
    )
    listeners = {"grpc": Listener("--listen", settings.listen, shared=settings.workers > 1)}
    for name, address in (("web", settings.web), ("metrics", settings.metrics)):
        if address:
            listeners[name] = Listener(f"--{name}", address)
    for listener in listeners.values():
        if listener.is_loopback:
            continue
        if not (tokens.required or settings.allow_anonymous):
            raise ForewordError(
                f"{listener.flag} {listener.address} is open to other machines. Set --token, "
                "--token-file or --jwt-key, or pass --allow-anonymous to let anyone in."
            )
        if not tls:
            log.warning("no TLS here, so end it at a proxy", address=listener.address)
    return Plan(
        settings, listeners, tls, tokens, SharedCounters(settings.workers), ProfileChanges()
    )
