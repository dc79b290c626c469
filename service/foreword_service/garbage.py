"""Collecting garbage without long pauses.

Python's own schedule would walk the caches, hundreds of thousands of objects with no cycle among
them, again and again while every stream waits. Here only new objects are walked, a few at a time,
and all of them only when a model has been let go or the heap has outgrown its last measure.
"""

import asyncio
import ctypes
import gc
import sys

_YOUNG_SECONDS = 0.02
_YOUNG_PER_MEASURE = 30_000  # Ten minutes.
_GROWTH = 1.25
_RELEASE_SECONDS = 1  # For the requests that still use a replaced model to finish.


async def collect_forever() -> None:
    gc.disable()
    _give_back()
    limit = _GROWTH * sys.getallocatedblocks()
    while True:
        for _ in range(_YOUNG_PER_MEASURE):
            await asyncio.sleep(_YOUNG_SECONDS)
            gc.collect(1)
        if sys.getallocatedblocks() > limit:
            _collect_all()
            limit = _GROWTH * sys.getallocatedblocks()


def collect_soon() -> None:
    """A ranker's caches refer back to it, so only a full collection frees one."""
    asyncio.get_running_loop().call_later(_RELEASE_SECONDS, _collect_all)


def _collect_all() -> None:
    gc.collect()
    _give_back()


def _give_back() -> None:
    """glibc keeps what is freed, and opening a model frees tens of megabytes."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
