"""Profiles in Redis. docs/phones.md describes the keys.

A profile is one list: its sentences, oldest first, and last of all a stamp. The stamp is the
format, a random value that each change replaces, and the digests of the latest request ids. One
script makes each change, so concurrent ones lose nothing, and each is safe to repeat.
"""

import secrets
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any

from redis.asyncio import RedisCluster
from redis.exceptions import ResponseError

from foreword.errors import DamagedModelError
from foreword.learning.keys import ProfileKey, is_encrypted
from foreword.redis.batching import Batcher
from foreword.redis.connection import AsyncClient
from foreword.redis.register import Register

MOST_SENTENCES = 3000
_FORMATS = (b"1:", b"2:")  # Changes are written in the last.

# ARGV: the stamp's head of 18 bytes, a request's digest of 17, most sentences, sentences...
# Returns the earlier stamp and oldest item. It leaves alone a newer format, or a repeated request.
# A full Redis refuses a script only at its first write, so that one must add memory.
_APPEND = """
local stamp = redis.call('LINDEX', KEYS[1], -1) or ''
local oldest = redis.call('LINDEX', KEYS[1], 0) or ''
if string.sub(stamp, 1, 2) > string.sub(ARGV[1], 1, 2) or string.find(stamp, ARGV[2], 1, true) then
    return {stamp, oldest}
end
redis.call('RPUSH', KEYS[1], unpack(ARGV, 4))
redis.call('RPUSH', KEYS[1], ARGV[1] .. ARGV[2] .. string.sub(stamp, 19, 18 + 99 * 17))
redis.call('LREM', KEYS[1], -1, stamp)
redis.call('LTRIM', KEYS[1], -ARGV[3] - 1, -1)
redis.call('PERSIST', KEYS[1])
return {stamp, oldest}
"""
# ARGV: the stamp's head, then pairs of an item and its replacement. Returns how many had gone.
# It goes by value and not by place, since sentences may be added and dropped meanwhile.
_REPLACE = """
local items = redis.call('LRANGE', KEYS[1], 0, -2)
if #items == 0 then return 0 end
local stamp = redis.call('RPOP', KEYS[1])
local replacements, gone = {}, (#ARGV - 1) / 2
for at = 2, #ARGV, 2 do replacements[ARGV[at]] = ARGV[at + 1] end
for at, item in ipairs(items) do
    if replacements[item] then
        redis.call('LSET', KEYS[1], at - 1, replacements[item])
        gone = gone - 1
    end
end
redis.call('RPUSH', KEYS[1], ARGV[1] .. string.sub(stamp, 19))
redis.call('PERSIST', KEYS[1])
return gone
"""
_DELETE_IF_STAMPED = """
if redis.call('LINDEX', KEYS[1], -1) == ARGV[1] then redis.call('DEL', KEYS[1]) end
"""


async def read_stamp(batcher: Batcher, key: ProfileKey) -> bytes:
    """Empty if there is no such profile."""
    [stamp] = await batcher.read([("LINDEX", _list(key.name), -1)])
    return stamp or b""


async def read_profile(batcher: Batcher, key: ProfileKey) -> tuple[bytes, list[str]]:
    """Its stamp and its sentences."""
    [items] = await batcher.read([("LRANGE", _list(key.name), 0, -1)])
    return (items[-1] if items else b""), list(map(key.decrypt, _sentences(items)))


class ProfileStore:
    """Changes to profiles. It raises redis-py's errors."""

    def __init__(self, client: AsyncClient) -> None:
        self._client: Any = client
        self.register = Register(client)

    async def eviction_policy(self, name: str) -> str | None:
        """That of the server which holds a profile, if it will tell."""
        where = {}
        if isinstance(self._client, RedisCluster):
            await self._client.initialize()
            where["target_nodes"] = self._client.get_node_from_key(_list(name))
        try:
            policy: str | None = (await self._client.info("memory", **where)).get(
                "maxmemory_policy"
            )
        except ResponseError:
            return None
        return policy

    async def append(self, key: ProfileKey, sentences: Sequence[str], request_id: str) -> None:
        """Register the profile before and after."""
        digest = "," + sha256(f"{key.name}{request_id}".encode()).hexdigest()[:16]
        items = map(key.encrypt, sentences)
        arguments = (_new_stamp(), digest, MOST_SENTENCES, *items)
        stamp, oldest = await self._client.eval(_APPEND, 1, _list(key.name), *arguments)
        _check_format(stamp)
        if stamp and not (stamp.startswith(_FORMATS[-1]) and is_encrypted(oldest)):
            await self.edit(key, lambda sentence: sentence)

    async def edit(self, key: ProfileKey, change: Callable[[str], str]) -> None:
        """Changes each sentence, and encrypts any that format 1 left in the clear."""
        while True:
            pairs: list[bytes] = []
            for item in _sentences(await self._client.lrange(_list(key.name), 0, -1)):
                changed = change(sentence := key.decrypt(item))
                if changed != sentence or not is_encrypted(item):
                    pairs += item, key.encrypt(changed)
            if not pairs:
                return
            if await self._client.eval(_REPLACE, 1, _list(key.name), _new_stamp(), *pairs) <= 0:
                return  # Otherwise another edit came first, and its result needs this change too.

    async def remove(self, name: str) -> None:
        expiry = await self.register.expiry(name)
        await self._client.delete(_list(name))
        if expiry is not None:
            await self.register.remove(name, expiry)

    async def sweep(self) -> int:
        """Removes and counts the expired profiles. Any number of workers may do it at once."""
        removed = 0
        while expired := await self.register.some_expired():
            for name, expiry in expired:
                stamp = await self._client.lindex(_list(name), -1)
                if await self.register.expiry(name) == expiry:  # No Learn has begun meanwhile.
                    await self._client.eval(_DELETE_IF_STAMPED, 1, _list(name), stamp or b"")
                    await self.register.remove(name, expiry)
                    removed += 1
        return removed

    async def clear_expiries(self) -> None:
        """Format 1 gave each profile a Redis expiry."""
        pipeline = self._client.pipeline(transaction=False)
        async for name in self.register.names():
            pipeline.persist(_list(name))
            if len(pipeline) >= 200:
                await pipeline.execute()
        await pipeline.execute()


def _sentences(items: list[bytes]) -> list[bytes]:
    if items:
        _check_format(items[-1])
    return items[:-1]


def _check_format(stamp: bytes) -> None:
    if stamp and not stamp.startswith(_FORMATS):
        raise DamagedModelError("The profile is in a newer format; upgrade Foreword.")


def _list(name: str) -> str:
    return f"foreword:profile:{name}"


def _new_stamp() -> bytes:
    return _FORMATS[-1] + secrets.token_hex(8).encode()
