"""The Redis store: one edition of a model, read a page at a time."""

from bisect import bisect_right
from collections.abc import Sequence

from foreword.errors import UnavailableError
from foreword.model.pages import KEY_BYTES, following
from foreword.redis.commands import command
from foreword.redis.layout import Edition, read_head
from foreword.redis.router import Router
from foreword.redis.session import Session

_GAP = bytes(KEY_BYTES)


def _look_up(set_key: bytes) -> tuple[int, bytes, bytes]:
    """A set's slot, and its command packed on either side of the bound."""
    slot, packed = command("ZREVRANGEBYLEX", set_key, b"(" + _GAP, "-", "LIMIT", 0, 1)
    before, after = packed.split(_GAP)
    return slot, before, after


class RedisStore:
    def __init__(self, edition: Edition, session: Session, router: Router) -> None:
        """Blocks while it reads the head through `session`. Pages come through `router`."""
        self.edition = edition
        self.version = edition.version
        self.lost_pages = False  # Some look-up has found its set flushed or evicted.
        self._bounds, self.header = read_head(session, edition)
        self._look_ups = [_look_up(key) for key in edition.set_keys]
        self._router = router

    async def fetch(self, keys: Sequence[bytes]) -> list[bytes]:
        bounds, commands = self._bounds, []
        for key in keys:
            if after_set := bisect_right(bounds, key):
                slot, before, after = self._look_ups[after_set - 1]
                commands.append((slot, before + following(key) + after))
        if not commands:
            return [b""] * len(keys)
        replies = await self._router.ask(commands, may_join=True)
        if not all(replies):  # A set's first page is at or below every key that is sent to it.
            self.lost_pages = True
            raise UnavailableError("Part of the model has left Redis; load it again.")
        if len(replies) == len(keys):
            return [reply[0] for reply in replies]
        found = iter(replies)
        return [next(found)[0] if key >= bounds[0] else b"" for key in keys]
