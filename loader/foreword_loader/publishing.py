"""Publishing a model to Redis. Whatever becomes of a load, the live version stays whole."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from hiredis import ReplyError
from xxhash import xxh3_64_hexdigest

from foreword.errors import ForewordError
from foreword.model.file import ModelFile
from foreword.model.pages import KEY_BYTES
from foreword.redis.commands import SLOTS, Command, command
from foreword.redis.layout import CHUNK_BYTES, PAGES_PER_SET, Edition, Record, check_name
from foreword.redis.session import FullError, Session
from foreword_loader.publishing_versions import GRACE_SECONDS, Versions

_OVERHEAD = 1.25  # The most that Redis's allocator and indexes add to a model's bytes.


class Outcome(NamedTuple):
    edition: Edition
    loaded: bool  # False if this version was live and whole already.
    warning: str = ""


class Load:
    """One model file on its way to a set of new keys."""

    def __init__(self, file: ModelFile, name: str, now: int = 0) -> None:
        self._file = file
        firsts = (file.pages(at, at + 1)[0] for at in range(0, file.page_count, PAGES_PER_SET))
        self._head = b"".join([*(page[:KEY_BYTES] for page in firsts), file.header])
        self.edition = Edition(
            prefix=f"foreword:model:{check_name(name)}:{os.urandom(4).hex()}",
            version=file.version,
            language=file.description.language,
            order=file.description.order,
            size=file.path.stat().st_size,
            pages=file.page_count,
            head_bytes=len(self._head),
            head_checksum=xxh3_64_hexdigest(self._head),
            loaded_at=now,
        )

    def commands(self) -> Iterator[Command]:
        """All that writes the tables. Joined, their `packed` bytes suit `redis-cli --pipe`."""
        for number, key in enumerate(self.edition.set_keys):
            pages = self._file.pages(number * PAGES_PER_SET, (number + 1) * PAGES_PER_SET)
            members = [b"0"] * (2 * len(pages))
            members[1::2] = pages
            yield command("ZADD", key, *members)
        for number, key in enumerate(self.edition.head_keys):
            yield command("SET", key, self._head[number * CHUNK_BYTES : (number + 1) * CHUNK_BYTES])


def publish(session: Session, file: ModelFile, name: str, keep_previous: bool = True) -> Outcome:
    """Loads take no lock, which a killed one would leave behind: the latest to start wins."""
    versions = Versions(session, name)
    load = Load(file, name, versions.now())
    edition = load.edition

    def claim(record: Record) -> None:
        if record.loading:
            record.debris.append(record.loading)
        record.loading = edition

    def switch(record: Record) -> None:
        if record.loading != edition:
            raise overtaken
        retired, record.live, record.loading, record.dropped = record.live, edition, None, False
        if retired:
            retired.retired_at = versions.now()
            # Loading the live version again repairs it, and the damaged keys are no use.
            if retired.version != edition.version:
                retired, record.previous = record.previous, retired
        if retired:
            record.debris.append(retired)
        if not keep_previous:
            _give_up_previous(record)

    def withdraw(record: Record) -> None:
        if record.loading == edition:
            record.loading = None
        # The switch may have been made, and only its acknowledgement lost.
        kept = (record.live, record.previous, *record.debris)
        if not any(each and each.prefix == edition.prefix for each in kept):
            record.debris.append(edition)

    overtaken = ForewordError(
        f"Another load or a drop of {name} began meanwhile, and this one has given way to it."
    )
    record = versions.change(claim)
    try:
        if (
            record.live
            and record.live.version == edition.version
            and versions.is_whole(record.live)
        ):
            versions.change(withdraw, stopped=edition)
            return Outcome(record.live, loaded=False)
        warning = _make_room(session, versions, record, edition.size)
        session.run(_with_progress(load.commands(), edition.size))
        if not versions.is_whole(edition):
            if versions.read().loading != edition:
                raise overtaken
            raise FullError("Redis lost part of the model as it was loaded; raise its maxmemory.")
        versions.change(switch)
    except BaseException:
        with suppress(ForewordError):  # Then the next load clears up.
            versions.change(withdraw, stopped=edition)
        raise
    return Outcome(edition, True, warning)


def _give_up_previous(record: Record) -> None:
    if record.previous:
        record.debris.append(record.previous)
        record.previous = None


def _make_room(session: Session, versions: Versions, record: Record, size: int) -> str:
    """Refuses a load that cannot fit, before it evicts anything. Returns a warning, or ""."""
    room, evicts = _room(session)
    # A Redis that never evicts may be tried to its last byte, as it only refuses a write.
    least = size * _OVERHEAD if evicts else size
    warning = ""
    if room < size * _OVERHEAD and record.previous and least <= room + record.previous.size:
        time.sleep(max(0, record.previous.retired_at + GRACE_SECONDS - versions.now()))
        versions.change(_give_up_previous)
        warning = f"Version {record.previous.version} was removed first, to make room. "
        room, _ = _room(session)
    if room < least:
        raise FullError(
            f"Redis has {max(room, 0) / 1e6:,.1f} MB of memory free, and this model needs about "
            f"{least / 1e6:,.1f} MB beside the live one; raise its maxmemory, or drop a model."
        )
    if evicts:
        warning += "Redis may evict parts of the model: set its maxmemory-policy to noeviction."
    return warning.strip()


def _room(session: Session) -> tuple[float, bool]:
    """The bytes that fit if spread over the slots, and whether Redis evicts keys to go past it."""
    room, evicts = float("inf"), False
    owners = session.topology.owners
    for node in set(owners):
        if isinstance(reply := session.ask(node, "INFO", "memory"), ReplyError):
            continue
        memory = dict(line.partition(":")[::2] for line in reply.decode().splitlines())
        if limit := int(memory.get("maxmemory", 0)):
            used = int(memory["used_memory"]) - int(memory.get("mem_not_counted_for_evict", 0))
            room = min(room, (limit - used) * SLOTS / owners.count(node))
            evicts |= memory.get("maxmemory_policy", "").startswith("allkeys")
    return room, evicts


def _with_progress(commands: Iterable[Command], size: int) -> Iterator[Command]:
    if (
        not sys.stderr.isatty()
    ):  # There would be no bar, and importing tqdm slows a load by a tenth.
        yield from commands
        return
    from foreword.progress import progress

    with progress("Loading", size) as bar:
        for each in commands:
            yield each
            bar.update(len(each.packed))
