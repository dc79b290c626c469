"""The versions of a published model: switching between them, and removing them."""

from collections.abc import Callable, Iterable
from typing import Any

from foreword.errors import DamagedModelError, ForewordError, UnknownModelError
from foreword.redis.connection import Client, Command, pipeline_of
from foreword.redis.layout import RECORDS, Edition, Record, check_name

GRACE_SECONDS = 10  # A version outlives its retirement by this long, while readers move on.
_STRAGGLER_SECONDS = 3600  # How long an overtaken loader is taken to be still writing.

# A script that begins by freeing memory may go on to write, so a full Redis can be cleared up.
_COMPARE_AND_SET = """
if (redis.call('HGET', KEYS[1], ARGV[1]) or '') ~= ARGV[2] then return 0 end
redis.call('HDEL', KEYS[1], ARGV[1])
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
return 1
"""
_NOW = "return redis.call('TIME')[1]"


class Versions:
    """One name's record. Keys are listed in it before they are written, so none is ever lost."""

    def __init__(self, client: Client, name: str) -> None:
        self._client: Any = client
        self._name = check_name(name)

    def now(self) -> int:
        """By the clock of the node that holds the record, as loaders' own clocks may differ."""
        return self._evaluate(_NOW)

    def read(self) -> Record:
        return Record.decode(self._name, self._stored())

    def change(self, edit: Callable[[Record], None], stopped: Edition | None = None) -> Record:
        """Edits the record atomically, then clears its orphans. `stopped` gets no more writes."""
        record = self._edit(edit)
        if not record.orphans:
            return record
        now = self.now()
        for edition in record.orphans:
            self._remove(edition, edition.retired_at + GRACE_SECONDS - now)
        cleared = [
            edition
            for edition in record.orphans
            if edition.retired_at
            or edition == stopped
            or edition.loaded_at + _STRAGGLER_SECONDS < now
        ]

        def forget(record: Record) -> None:
            record.orphans = [edition for edition in record.orphans if edition not in cleared]

        self._edit(forget)
        return record

    def is_whole(self, edition: Edition) -> bool:
        pages = self._run(("ZCARD", key) for key in edition.set_keys)
        head = self._run(("STRLEN", key) for key in edition.head_keys)
        return (sum(pages), sum(head)) == (edition.pages, edition.head_bytes)

    def header(self, edition: Edition) -> bytes:
        return edition.split_head(self._run(edition.head_reads))[1]

    def roll_back(self) -> Record:
        """Swaps the live version and the previous one, so doing it twice undoes it."""

        def swap(record: Record) -> None:
            if not record.live:
                raise self._unknown()
            if not record.previous:
                raise ForewordError(f"The model {self._name} has no previous version.")
            if not self.is_whole(record.previous):
                raise DamagedModelError(
                    f"Part of version {record.previous.version} has left Redis; load its file."
                )
            record.live.retired_at = self.now()
            record.live, record.previous = record.previous, record.live

        return self.change(swap)

    def drop(self, only_previous: bool = False) -> list[Edition]:
        dropped: list[Edition] = []

        def discard(record: Record) -> None:
            if not (record.live or record.loading):
                raise self._unknown()
            dropped[:] = filter(None, [record.previous])
            record.previous = None
            if not only_previous:
                dropped.extend(filter(None, [record.live]))
                for edition in dropped:
                    edition.retired_at = 1  # No grace: its readers have nowhere to move to.
                record.orphans += filter(None, [record.loading])
                record.live, record.loading, record.dropped = None, None, True
            record.orphans += dropped

        self.change(discard)
        return dropped

    def _edit(self, edit: Callable[[Record], None]) -> Record:
        while True:
            stored = self._stored()
            record = Record.decode(self._name, stored)
            edit(record)
            if self._evaluate(_COMPARE_AND_SET, self._name, stored or b"", record.encode()):
                return record

    def _remove(self, edition: Edition, after_seconds: int) -> None:
        keys = edition.set_keys + edition.head_keys
        if after_seconds > 0:
            self._run(("EXPIRE", key, after_seconds) for key in keys)
        else:
            self._run(("DEL", key) for key in keys)

    def _stored(self) -> bytes | None:
        stored: bytes | None = self._client.hget(RECORDS, self._name)
        return stored

    def _evaluate(self, script: str, *arguments: str | bytes) -> int:
        return int(self._client.eval(script, 1, RECORDS, *arguments))

    def _run(self, commands: Iterable[Command]) -> Any:
        return pipeline_of(self._client, commands).execute()

    def _unknown(self) -> UnknownModelError:
        return UnknownModelError(f"No model is named {self._name}; see `foreword models list`.")
