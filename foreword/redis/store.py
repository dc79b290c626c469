"""The Redis store: one edition of a model, read a page at a time."""

from bisect import bisect_right
from collections.abc import Sequence

from foreword.errors import UnavailableError
from foreword.model.pages import following
from foreword.redis.batching import Batcher
from foreword.redis.layout import Edition

_FIRST = (b"-", b"LIMIT", b"0", b"1")


class RedisStore:
    def __init__(self, edition: Edition, head: Sequence[bytes | None], batcher: Batcher) -> None:
        """`head` holds the replies to the edition's `head_reads`."""
        self.edition = edition
        self.version = edition.version
        self.lost_pages = False  # Some look-up has found its set flushed or evicted.
        self._bounds, self.header = edition.split_head(head)
        self._set_keys = edition.set_keys
        self._batcher = batcher

    async def fetch(self, keys: Sequence[bytes]) -> list[bytes]:
        commands = [
            ("ZREVRANGEBYLEX", self._set_keys[after - 1], b"(" + following(key), *_FIRST)
            for key in keys
            if (after := bisect_right(self._bounds, key))
        ]
        replies = await self._batcher.read(commands) if commands else []
        if not all(replies):  # A set's first page is at or below every key that is sent to it.
            self.lost_pages = True
            raise UnavailableError("Part of the model has left Redis; load it again.")
        found = iter(replies)
        return [next(found)[0] if commands and key >= self._bounds[0] else b"" for key in keys]
