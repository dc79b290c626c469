"""Several workers on one port, each replaced if it dies."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from structlog.contextvars import bind_contextvars

from foreword.errors import ForewordError
from foreword_service.process.worker import GRACE_SECONDS, STOP_SIGNALS, Plan, work
from foreword_service.telemetry.logs import log

_RETRY_SECONDS = 1
_KILL_SECONDS = GRACE_SECONDS + 5

# Forked workers share the pages of all that is imported. No gRPC object may exist yet.
_forking = multiprocessing.get_context("fork")


def supervise(plan: Plan, on_ready: Callable[[], None]) -> None:
    """Runs until `KeyboardInterrupt`. Raises the error of a worker that cannot start at first."""
    workers: dict[int, tuple[BaseProcess, Connection]] = {}
    try:
        for number in range(plan.settings.workers):
            workers[number] = _start(plan, number)
        for _, receiver in workers.values():
            if failure := _await_start(receiver):
                raise ForewordError(failure)
        on_ready()
        while True:
            wait([process.sentinel for process, _ in workers.values()])
            for number, (process, _) in workers.items():
                if not process.is_alive():
                    log.warning("replacing a worker", worker=number, exit_code=process.exitcode)
                    workers[number] = _start(plan, number)
                    if failure := _await_start(workers[number][1]):
                        log.error("a worker cannot start", worker=number, cause=failure)
                        time.sleep(_RETRY_SECONDS)
    finally:
        _stop([process for process, _ in workers.values()])


def _start(plan: Plan, number: int) -> tuple[BaseProcess, Connection]:
    receiver, sender = _forking.Pipe(duplex=False)
    process = _forking.Process(target=_work, args=(plan, number, sender, os.getpid()))
    # Until the worker has dropped our handlers, a signal would raise KeyboardInterrupt in it.
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    sender.close()
    return process, receiver


def _work(plan: Plan, number: int, sender: Connection, parent: int) -> None:
    for stop_signal in STOP_SIGNALS:
        signal.signal(stop_signal, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    bind_contextvars(worker=number)
    try:
        work(plan, number, lambda: sender.send_bytes(b""), parent)
    except ForewordError as error:
        sender.send_bytes(str(error).encode(errors="replace"))


def _await_start(receiver: Connection) -> str:
    """Why a worker did not start, or nothing if it did."""
    with receiver:
        try:
            return receiver.recv_bytes().decode()
        except EOFError:
            return "A worker died as it started."


def _stop(processes: list[BaseProcess]) -> None:
    for stop_signal in STOP_SIGNALS:
        signal.signal(stop_signal, signal.SIG_IGN)
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + _KILL_SECONDS
    for process in processes:
        process.join(max(0, deadline - time.monotonic()))
        process.kill()
