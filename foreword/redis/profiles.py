"""Profiles in Redis. docs/phones.md describes the keys.

A profile is one list: its sentences, oldest first, and last of all a stamp that each change
replaces. One script makes each change, so concurrent ones lose nothing.
"""

import secrets
from collections.abc import Awaitable, Collection, Sequence
from typing import Any

from redis.asyncio import Redis, RedisCluster
from redis.exceptions import OutOfMemoryError, RedisClusterException, RedisError

from foreword.errors import DamagedModelError, OverloadedError, UnavailableError
from foreword.redis.commands import command
from foreword.redis.router import Router

FORMAT = b"1:"
MOST_SENTENCES = 3000
REGISTER = "foreword:profiles"

# KEYS: the register. ARGV: profile, lifetime, most profiles.
_ADMIT = """
local now = redis.call('TIME')[1]
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
if not redis.call('ZSCORE', KEYS[1], ARGV[1])
    and redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[3]) then return 0 end
redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
return 1
"""
# KEYS: the profile. ARGV: stamp, lifetime, most sentences, sentences...
# A full Redis refuses a script only at its first write, so that one must add memory.
_LEARN = """
local old_stamp = redis.call('LINDEX', KEYS[1], -1)
redis.call('RPUSH', KEYS[1], unpack(ARGV, 4))
redis.call('RPUSH', KEYS[1], ARGV[1])
if old_stamp then redis.call('LREM', KEYS[1], -1, old_stamp) end
redis.call('LTRIM', KEYS[1], -ARGV[3] - 1, -1)
redis.call('EXPIRE', KEYS[1], ARGV[2])
"""
# KEYS: the profile. ARGV: stamp, tokens... A token has only letters and apostrophes, none of
# which means anything in a Lua pattern.
_FORGET = """
local items = redis.call('LRANGE', KEYS[1], 0, -2)
if #items == 0 then return end
redis.call('RPOP', KEYS[1])
for at, sentence in ipairs(items) do
    local kept = sentence
    for i = 2, #ARGV do kept = string.gsub(kept, ' ' .. ARGV[i] .. '\\t[^ ]*', ' \\t') end
    if kept ~= sentence then redis.call('LSET', KEYS[1], at - 1, kept) end
end
redis.call('RPUSH', KEYS[1], ARGV[1])
"""


class ProfileStore:
    """A profile's `name` is the hash of its key."""

    def __init__(self, client: Redis | RedisCluster, router: Router, most: int, days: int) -> None:
        self._client = client
        self._router = router
        self._most = most
        self._lifetime = days * 86_400

    def stamp(self, name: str) -> Awaitable[list[bytes | None]]:
        return self._router.ask([command("LINDEX", _key(name), -1)])

    async def read(self, name: str) -> tuple[bytes | None, list[str]]:
        """The stamp, which is None if there is no such profile, and the sentences."""
        [items] = await self._router.ask([command("LRANGE", _key(name), 0, -1)])
        if not items:
            return None, []
        if not items[-1].startswith(FORMAT):
            raise DamagedModelError("The profile is in a newer format; upgrade Foreword.")
        return items[-1], [item.decode() for item in items[:-1]]

    async def add(self, name: str, sentences: Sequence[str]) -> None:
        if not await self._run("EVAL", _ADMIT, 1, REGISTER, name, self._lifetime, self._most):
            raise OverloadedError(f"The service has its {self._most:,} profiles (--max-profiles).")
        arguments = (_new_stamp(), self._lifetime, MOST_SENTENCES, *sentences)
        await self._run("EVAL", _LEARN, 1, _key(name), *arguments)

    async def remove_words(self, name: str, tokens: Collection[str]) -> None:
        await self._run("EVAL", _FORGET, 1, _key(name), _new_stamp(), *tokens)

    async def remove(self, name: str) -> None:
        await self._run("DEL", _key(name))
        await self._run("ZREM", REGISTER, name)

    async def _run(self, *words: Any) -> Any:
        try:
            return await self._client.execute_command(*words)
        except OutOfMemoryError:
            raise OverloadedError("Redis is out of memory, so nothing was learned.") from None
        except RedisError, RedisClusterException, OSError:
            # Its message may quote the command, and so the text.
            raise UnavailableError("Redis did not confirm the change; try again.") from None


def _key(name: str) -> bytes:
    return b"foreword:profile:" + name.encode()


def _new_stamp() -> bytes:
    return FORMAT + secrets.token_hex(8).encode()
