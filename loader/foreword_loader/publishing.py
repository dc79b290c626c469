"""Publishing a model to Redis. Whatever becomes of a load, the live version stays whole."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import batched
from typing import Any, NamedTuple

from redis import RedisCluster
from redis.crc import REDIS_CLUSTER_HASH_SLOTS
from redis.exceptions import ResponseError
from xxhash import xxh3_64_hexdigest

from foreword.errors import ForewordError
from foreword.model.file import ModelFile
from foreword.model.pages import KEY_BYTES
from foreword.progress import progress
from foreword.redis.connection import FAILURES, Client, Command, FullError, pipeline_of
from foreword.redis.layout import CHUNK_BYTES, PAGES_PER_SET, Edition, Record, check_name
from foreword_loader.publishing_versions import GRACE_SECONDS, Versions

_COMMANDS_PER_PIPELINE = 32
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
        """All that writes the tables."""
        for number, key in enumerate(self.edition.set_keys):
            pages = self._file.pages(number * PAGES_PER_SET, (number + 1) * PAGES_PER_SET)
            members = [b"0"] * (2 * len(pages))
            members[1::2] = pages
            yield ("ZADD", key, *members)
        for number, key in enumerate(self.edition.head_keys):
            yield ("SET", key, self._head[number * CHUNK_BYTES : (number + 1) * CHUNK_BYTES])


def publish(
    client: Client, file: ModelFile, name: str, keep_previous: bool = True, force: bool = False
) -> Outcome:
    """Loads take no lock, which a killed one would leave behind: the latest to start wins.

    Only with `force` may the model replace one of another language.
    """
    versions = Versions(client, name)
    load = Load(file, name, versions.now())
    edition = load.edition

    def check_language(record: Record) -> None:
        if record.live and record.live.language != edition.language and not force:
            raise ForewordError(
                f"The live model {name} is for the language {record.live.language}, and this one "
                f"for {edition.language}. Give it another --name, or replace it with --force."
            )

    def claim(record: Record) -> None:
        check_language(record)
        if record.loading:
            record.orphans.append(record.loading)
        record.loading = edition

    def switch(record: Record) -> None:
        if record.loading != edition:
            raise overtaken
        check_language(record)  # There may have been a rollback meanwhile.
        retired, record.live, record.loading, record.dropped = record.live, edition, None, False
        if retired:
            retired.retired_at = versions.now()
            # Loading the live version again repairs it, and the damaged keys are no use.
            if retired.version != edition.version:
                retired, record.previous = record.previous, retired
        if retired:
            record.orphans.append(retired)
        if not keep_previous:
            _give_up_previous(record)

    def withdraw(record: Record) -> None:
        if record.loading == edition:
            record.loading = None
        # The switch may have been made, and only its acknowledgement lost.
        kept = (record.live, record.previous, *record.orphans)
        if not any(each and each.prefix == edition.prefix for each in kept):
            record.orphans.append(edition)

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
        warning = _make_room(client, versions, record, edition.size)
        _write(client, load)
        if not versions.is_whole(edition):
            if versions.read().loading != edition:
                raise overtaken
            raise FullError("Redis lost part of the model as it was loaded; raise its maxmemory.")
        versions.change(switch)
    except BaseException:
        with suppress(ForewordError, *FAILURES):  # Then the next load clears up.
            versions.change(withdraw, stopped=edition)
        raise
    return Outcome(edition, True, warning)


def _give_up_previous(record: Record) -> None:
    if record.previous:
        record.orphans.append(record.previous)
        record.previous = None


def _make_room(client: Client, versions: Versions, record: Record, size: int) -> str:
    """Refuses a load that cannot fit, before it evicts anything. Returns a warning, or ""."""
    room, policies = _room(client)
    evicts = bool(policies - {"noeviction"})
    # A Redis that never evicts may be tried to its last byte, as it only refuses a write.
    least = size * _OVERHEAD if evicts else size
    warning = ""
    if room < size * _OVERHEAD and record.previous and least <= room + record.previous.size:
        time.sleep(max(0, record.previous.retired_at + GRACE_SECONDS - versions.now()))
        versions.change(_give_up_previous)
        warning = f"Version {record.previous.version} was removed first, to make room. "
        room, _ = _room(client)
    if room < least:
        raise FullError(
            f"Redis has {max(room, 0) / 1e6:,.1f} MB of memory free, and this model needs about "
            f"{least / 1e6:,.1f} MB beside the live one; raise its maxmemory, or drop a model."
        )
    if any(policy.startswith("allkeys") for policy in policies):
        warning += "Redis may evict parts of the model: set its maxmemory-policy to noeviction."
    return warning.strip()


def _room(client: Any) -> tuple[float, set[str]]:
    """The bytes that fit if spread over the slots, and the policies of the servers with a limit."""
    shares: list[tuple[dict[str, Any], float]] = [({}, 1)]
    if isinstance(client, RedisCluster):
        owners = [nodes[0] for nodes in client.nodes_manager.slots_cache.values()]
        shares = [
            ({"target_nodes": node}, owners.count(node) / REDIS_CLUSTER_HASH_SLOTS)
            for node in set(owners)
        ]
    room, policies = float("inf"), set()
    for where, share in shares:
        with suppress(ResponseError):  # INFO may be forbidden.
            memory = client.info("memory", **where)
            if limit := memory.get("maxmemory"):
                used = memory["used_memory"] - memory.get("mem_not_counted_for_evict", 0)
                room = min(room, (limit - used) / share)
                policies.add(memory.get("maxmemory_policy", "noeviction"))
    return room, policies


def _write(client: Client, load: Load) -> None:
    with progress("Loading", load.edition.size) as bar:
        for commands in batched(load.commands(), _COMMANDS_PER_PIPELINE, strict=False):
            pipeline_of(client, commands).execute()
            bar.update(sum(sum(map(len, command[3::2])) for command in commands))
