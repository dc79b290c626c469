"""Sharing a worker fairly among those who call it."""

import asyncio
from collections import deque

from foreword.errors import OverloadedError

TURN = 16  # The requests that one caller gets before the others have theirs.
MAX_WAITING_CALLS = 1000
READS_PER_CALLER = 3
COST_SHIFT = 10  # A request counts once more for each KiB, and for each bar of look-ahead.


class Caller:
    """One connection, or one JWT subject.

    A request takes its cost from `credit`, and waits if that leaves a debt. Credit comes back a
    turn of the loop later, or as late as a rate limit demands.
    """

    def __init__(self, rate: int) -> None:
        self.read_slots = asyncio.Semaphore(READS_PER_CALLER)
        self.credit = 0 if rate else TURN
        self.streams = 0
        self.unread_calls = 0
        self.recent = True
        self._rate = rate
        self._reserve = float(rate)  # A token bucket that holds one second's requests.
        self._filled_at = 0.0
        self._waiting: deque[tuple[asyncio.Future[None], int]] = deque()

    async def pay(self, cost: int) -> None:
        self.credit -= cost
        if cost and self.credit < 0:
            loop = asyncio.get_running_loop()
            if not self._waiting:
                loop.call_soon(self._refill, loop)
            self._waiting.append((turn := loop.create_future(), min(cost, -self.credit)))
            await turn

    def refuse_excess(self) -> None:
        """A stream is slowed by waiting, but single calls would only pile up."""
        if len(self._waiting) + self.unread_calls >= MAX_WAITING_CALLS:
            raise OverloadedError(f"At most {MAX_WAITING_CALLS:,} calls may wait; send fewer.")
        if self._rate and self.credit + self._fill(asyncio.get_running_loop().time()) < 1:
            raise OverloadedError(f"The limit is {self._rate:,} requests a second; slow down.")

    def _fill(self, now: float) -> float:
        self._reserve = min(self._rate, self._reserve + (now - self._filled_at) * self._rate)
        self._filled_at = now
        return self._reserve

    def _refill(self, loop: asyncio.AbstractEventLoop) -> None:
        grant = TURN
        if self._rate:
            grant = min(TURN, -self.credit, int(self._fill(loop.time())))
            self._reserve -= grant
        self.credit += grant
        # The debt is the sum of what the waiting still owe, and the earliest are paid for first.
        waiting = self._waiting
        while waiting and waiting[0][1] <= grant:
            future, owed = waiting.popleft()
            grant -= owed
            if not future.done():
                future.set_result(None)
        if waiting:
            waiting[0] = (waiting[0][0], waiting[0][1] - grant)
            if self._rate and self._reserve < 1:
                loop.call_later((1 - self._reserve) / self._rate + 0.001, self._refill, loop)
            else:
                loop.call_soon(self._refill, loop)
