"""Commands, packed for the wire."""

from binascii import crc_hqx
from typing import NamedTuple

from hiredis import pack_command

SLOTS = 16_384


class Command(NamedTuple):
    slot: int  # Where a cluster keeps its key.
    packed: bytes


def pack(*words: bytes | str | int) -> bytes:
    packed: bytes = pack_command(words)  # type: ignore[arg-type]
    return packed


def slot_of(key: bytes) -> int:
    """For a key with no hash tag, as all of a model's are."""
    return crc_hqx(key, 0) % SLOTS


def command(name: str, key: bytes, *arguments: bytes | str | int) -> Command:
    return Command(slot_of(key), pack(name, key, *arguments))
