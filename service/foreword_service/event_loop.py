"""uvloop, with one of grpc.aio's bottlenecks taken out.

gRPC's polling thread wakes the loop by writing a byte to a socket for each event. The loop's
callback handles every event that is queued, but reads only one byte. So each event costs a turn of
the loop, and under load the socket fills and blocks that thread: then all callers wait in gRPC's
one queue, where a flood cannot be made to give way. Here the spare bytes are read in one go.
"""

import socket
from collections.abc import Callable
from functools import partial
from typing import Any

import uvloop


class Loop(uvloop.Loop):
    def add_reader(self, fd: Any, callback: Callable[..., Any], *args: Any) -> None:  # type: ignore[override]
        name = getattr(getattr(callback, "func", None), "__name__", "")
        if name == "_handle_events" and isinstance(fd, socket.socket):
            callback = partial(_wake_once, fd, callback)
        super().add_reader(fd, callback, *args)


def _wake_once(wake_ups: socket.socket, handle_events: Callable[[], None]) -> None:
    if (waiting := len(wake_ups.recv(400, socket.MSG_PEEK))) > 1:
        wake_ups.recv(waiting - 1)
    handle_events()
