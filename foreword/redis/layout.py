"""The keys that models are kept under. docs/redis.md describes them."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from xxhash import xxh3_64_hexdigest

from foreword.errors import DamagedModelError, InvalidRequestError
from foreword.model.pages import KEY_BYTES

FORMAT = 1
RECORDS = b"foreword:models"
PAGES_PER_SET = 64
CHUNK_BYTES = 262_000  # With Redis's own few bytes, just under an allocation of 256 KiB.


def check_name(name: str) -> str:
    """Braces would act as a cluster's hash tag, and a colon would reach other keys."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}", name):
        raise InvalidRequestError(
            "A model's name has 1 to 64 of A-Z a-z 0-9 _ . - and begins with a letter or a digit."
        )
    return name


@dataclass
class Edition:
    """The keys that one load wrote, which never change. Times are Redis's, in seconds."""

    prefix: str
    version: str  # The model file's, so a model has the same one in either store.
    language: str
    order: int
    size: int
    pages: int
    head_bytes: int  # The head is the first bound of each set, then the model's header.
    head_checksum: str
    loaded_at: int
    retired_at: int = 0  # When it last stopped being live.

    @property
    def set_keys(self) -> list[bytes]:
        return self._keys("", -(-self.pages // PAGES_PER_SET))

    @property
    def head_keys(self) -> list[bytes]:
        return self._keys("head", -(-self.head_bytes // CHUNK_BYTES))

    @property
    def head_reads(self) -> list[tuple[str, bytes]]:
        return [("GET", key) for key in self.head_keys]

    def split_head(self, chunks: Sequence[bytes | None]) -> tuple[list[bytes], bytes]:
        """The sets' first bounds and the model's header, from the replies to `head_reads`."""
        head = b"".join(filter(None, chunks))
        if xxh3_64_hexdigest(head) != self.head_checksum:
            raise DamagedModelError(
                f"Version {self.version} in Redis has been evicted or altered; load it again."
            )
        end = len(self.set_keys) * KEY_BYTES
        return [head[at : at + KEY_BYTES] for at in range(0, end, KEY_BYTES)], head[end:]

    def _keys(self, kind: str, count: int) -> list[bytes]:
        return [f"{self.prefix}:{kind}{number}".encode() for number in range(count)]


@dataclass
class Record:
    """All that is known of one name. It is replaced whole, which is what switches versions."""

    live: Edition | None = None
    previous: Edition | None = None
    loading: Edition | None = None
    orphans: list[Edition] = field(default_factory=list)  # Their keys are still to be removed.
    dropped: bool = False  # Tells a model that was removed on purpose from one that was lost.

    def encode(self) -> bytes:
        fields = {"format": FORMAT, **asdict(self)}
        fields["debris"] = fields.pop("orphans")  # Its name in format 1.
        return json.dumps(fields).encode()

    @classmethod
    def decode(cls, name: str, stored: bytes | None) -> Record:
        if stored is None:
            return cls()
        try:
            fields: dict[str, Any] = json.loads(stored)
            if fields["format"] != FORMAT:
                raise DamagedModelError(
                    f"The model {name} is in Redis in format {fields['format']}, and this release "
                    f"reads {FORMAT}; upgrade Foreword."
                )
            live, previous, loading = (
                fields[role] and Edition(**fields[role]) for role in ("live", "previous", "loading")
            )
            orphans = [Edition(**each) for each in fields["debris"]]
            return cls(live, previous, loading, orphans, fields["dropped"])
        except (ValueError, TypeError, KeyError) as error:
            raise DamagedModelError(
                f"The record of the model {name} is damaged; remove it with "
                f"`HDEL {RECORDS.decode()} {name}` and load the model again."
            ) from error


def by_name(records: Mapping[bytes, bytes]) -> dict[str, bytes]:
    """The hash `RECORDS`. Each is left encoded, so that a damaged one does not hide the others."""
    return {name.decode(errors="replace"): stored for name, stored in sorted(records.items())}
