"""Tasks that nobody waits for."""

import asyncio
from collections.abc import Coroutine
from typing import Any

_running: set[asyncio.Task[None]] = set()  # The loop holds its tasks only weakly.


def in_background(job: Coroutine[Any, Any, None]) -> None:
    task = asyncio.create_task(job)
    _running.add(task)
    task.add_done_callback(_running.discard)
