"""uvloop, and what it takes to run grpc.aio on it at full speed.

gRPC's polling thread wakes the loop by writing a byte to a socket for each event. The loop's
callback handles every event that is queued, but reads only one byte. So each event costs a turn of
the loop, and under load the socket fills and blocks that thread: then all callers wait in gRPC's
one queue, where a flood cannot be made to give way. Here the spare bytes are read in one go.
"""

import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import uvloop


class Loop(uvloop.Loop):
    def add_reader(self, fd: Any, callback: Callable[..., Any], *args: Any) -> None:  # type: ignore[override]
        name = getattr(getattr(callback, "func", None), "__name__", "")
        if name == "_handle_events" and isinstance(fd, socket.socket):
            callback = partial(_wake_once, fd, callback)
        super().add_reader(fd, callback, *args)


def wake_without_preempting() -> None:
    """For this thread and those that it starts, unless the operator has chosen a policy.

    A message passes through three of gRPC's threads. By default each throws the one before off its
    core as it wakes. Under Linux's batch policy it waits, and then has several messages to pass on.
    """
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(OSError):  # A sandbox may refuse.
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _wake_once(wake_ups: socket.socket, handle_events: Callable[[], None]) -> None:
    if (waiting := len(wake_ups.recv(400, socket.MSG_PEEK))) > 1:
        wake_ups.recv(waiting - 1)
    handle_events()
