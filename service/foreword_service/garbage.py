"""Collecting garbage without long pauses.

Python's own schedule would walk the caches, hundreds of thousands of objects with no cycle among
them, again and again while every stream waits. Here only new objects are walked, a few at a time,
and all of them only when a model has been let go or the heap has outgrown its last measure.
"""

import asyncio
import gc
import sys

_YOUNG_SECONDS = 0.05
_YOUNG_PER_MEASURE = 12_000  # Ten minutes.
_GROWTH = 1.25
_RELEASE_SECONDS = 1  # For the requests that still use a replaced model to finish.


async def collect_forever() -> None:
    gc.disable()
    limit = _GROWTH * sys.getallocatedblocks()
    while True:
        for _ in range(_YOUNG_PER_MEASURE):
            await asyncio.sleep(_YOUNG_SECONDS)
            gc.collect(1)
        if sys.getallocatedblocks() > limit:
            gc.collect()
            limit = _GROWTH * sys.getallocatedblocks()


def collect_soon() -> None:
    """A ranker's caches refer back to it, so only a full collection frees one."""
    asyncio.get_running_loop().call_later(_RELEASE_SECONDS, gc.collect)
