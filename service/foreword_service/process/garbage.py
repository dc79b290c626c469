"""Collecting garbage without long pauses.

Python's own schedule would walk the caches, hundreds of thousands of objects with no cycle among
them, again and again while every stream waits. Here only new objects are walked, a few at a time,
and all of them only when the heap has outgrown its last measure.
"""

import asyncio
import ctypes
import gc
import sys
from math import inf

from foreword_service.background import in_background

_YOUNG_SECONDS = 0.02
_YOUNG_PER_MEASURE = 30_000  # Ten minutes.
_GROWTH = 1.25
_RELEASE_SECONDS = 1  # For the requests that still use a replaced model to finish.
_PIECES = 3000
_REST_SECONDS = 0.001


async def collect_forever() -> None:
    gc.disable()
    _give_back()
    limit = inf  # Until the caches have had time to fill.
    while True:
        for _ in range(_YOUNG_PER_MEASURE):
            await asyncio.sleep(_YOUNG_SECONDS)
            gc.collect(1)
        if sys.getallocatedblocks() > limit:
            gc.collect()
            _give_back()
            limit = inf
        limit = min(limit, _GROWTH * sys.getallocatedblocks())


def free_gradually(model: object) -> None:
    """Freeing a model's million objects at once would stop every stream for half a second."""
    in_background(_dismantle([model]))


async def _dismantle(pile: list[object]) -> None:
    await asyncio.sleep(_RELEASE_SECONDS)
    while pile:
        for _ in range(min(_PIECES, len(pile))):
            # The pile's reference and the argument's, so nothing else holds it.
            if sys.getrefcount(pile[-1]) == 2:
                pile += gc.get_referents(pile.pop())  # Its parts outlive it.
            else:
                pile.pop()
        await asyncio.sleep(_REST_SECONDS)
    _give_back()


def _give_back() -> None:
    """glibc keeps what is freed, and opening a model frees tens of megabytes."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
