"""The register of profiles: when each expires, and whose quota it counts against.

Profiles have no Redis expiry, because a `volatile-*` policy would evict them. So every profile must
be in the register, or it would never be swept. In a cluster no script can reach both, and order
does that work: a writer registers before and after it writes, and a remover unregisters only an
entry that has not been renewed since before it deleted.
"""

from collections.abc import AsyncIterator
from typing import Any

from foreword.redis.connection import AsyncClient

EXPIRIES = "foreword:profiles"
# The hash tags put these in the same slot as the expiries.
OWNERS = "foreword:{foreword:profiles}:owners"
COUNTS = "foreword:{foreword:profiles}:counts"

# ARGV: profile, subject, lifetime, most profiles, most for a subject.
_RENEW = """
local is_new = not redis.call('ZSCORE', KEYS[1], ARGV[1])
if is_new then
    if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[4]) then return 'full' end
    if tonumber(redis.call('HGET', KEYS[3], ARGV[2]) or 0) >= tonumber(ARGV[5]) then
        return 'quota'
    end
end
local now = redis.call('TIME')
redis.call('ZADD', KEYS[1], string.format('%d.%06d', now[1] + ARGV[3], now[2]), ARGV[1])
if is_new and ARGV[2] ~= '' and redis.call('HSETNX', KEYS[2], ARGV[1], ARGV[2]) == 1 then
    redis.call('HINCRBY', KEYS[3], ARGV[2], 1)
end
return ''
"""
# ARGV: profile, the expiry that it must still have.
_REMOVE = """
if tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1])) ~= tonumber(ARGV[2]) then return end
redis.call('ZREM', KEYS[1], ARGV[1])
local owner = redis.call('HGET', KEYS[2], ARGV[1])
if not owner then return end
redis.call('HDEL', KEYS[2], ARGV[1])
if redis.call('HINCRBY', KEYS[3], owner, -1) < 1 then redis.call('HDEL', KEYS[3], owner) end
"""
_EXPIRED = """
local now = redis.call('TIME')[1]
return redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', now, 'WITHSCORES', 'LIMIT', 0, 100)
"""
_NO_LIMIT = 2**53


class Register:
    def __init__(self, client: AsyncClient) -> None:
        self._client: Any = client

    async def renew(
        self, name: str, subject: str, seconds: int, most: int = _NO_LIMIT, quota: int = _NO_LIMIT
    ) -> str:
        """Returns the limit that refuses a new profile, "full" or "quota", or else nothing."""
        refusal: bytes = await self._run(_RENEW, name, subject, seconds, most, quota)
        return refusal.decode()

    async def remove(self, name: str, expiry: float) -> None:
        await self._run(_REMOVE, name, expiry)

    async def expiry(self, name: str) -> float | None:
        expiry: float | None = await self._client.zscore(EXPIRIES, name)
        return expiry

    async def some_expired(self) -> list[tuple[str, float]]:
        flat = await self._run(_EXPIRED)
        return list(zip(map(bytes.decode, flat[::2]), map(float, flat[1::2]), strict=True))

    async def names(self, subject: str | None = None) -> AsyncIterator[str]:
        """Of all profiles, or of one subject's. A name may come twice."""
        if subject is None:
            async for name, _ in self._client.zscan_iter(EXPIRIES, count=1000):
                yield name.decode()
        else:
            async for name, owner in self._client.hscan_iter(OWNERS, count=1000):
                if owner.decode() == subject:
                    yield name.decode()

    async def count(self) -> tuple[int, dict[str, int]]:
        """In all, and for each subject."""
        counts = self._client.hscan_iter(COUNTS, count=1000)
        by_subject = {subject.decode(): int(count) async for subject, count in counts}
        return await self._client.zcard(EXPIRIES), by_subject

    async def _run(self, script: str, *arguments: str | float) -> Any:
        return await self._client.eval(script, 3, EXPIRIES, OWNERS, COUNTS, *arguments)
