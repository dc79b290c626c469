"""The model file, which is also the embedded store.

    "FOREWORD", format u32, pages u32, header length u64, checksum u64 (XXH3 of all that follows)
    header                    see `header.py`
    bounds of the pages       11 bytes each
    offsets of the pages      pages + 1 u64, from the first page
    pages                     see `pages.py`

Numbers are little-endian. Pages are read with `pread` and not mapped, so that they never count as
the process's memory.
"""

import os
import struct
import weakref
from array import array
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

from xxhash import xxh3_64

from foreword.errors import DamagedModelError, ForewordError
from foreword.files import replacing
from foreword.model.header import decode_description
from foreword.model.pages import KEY_BYTES, count_at_or_below

FORMAT = 2  # Format 1 differs only in its header, which has fewer sections.
_MAGIC = b"FOREWORD"
_PREAMBLE = struct.Struct("<8sIIQQ")


def write_model(path: Path, header: bytes, pages: Sequence[bytes]) -> None:
    bounds = b"".join(page[:KEY_BYTES] for page in pages)
    offsets = array("Q", accumulate(map(len, pages), initial=0)).tobytes()
    parts = (header, bounds, offsets, *pages)
    checksum = xxh3_64()
    for part in parts:
        checksum.update(part)
    with replacing(path) as file:
        file.write(_PREAMBLE.pack(_MAGIC, FORMAT, len(pages), len(header), checksum.intdigest()))
        file.writelines(parts)


class ModelFile:
    """An open model file, checked whole."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        try:
            file = self.path.open("rb")
        except OSError as error:
            raise ForewordError(f"{path}: {error.strerror}.") from error
        weakref.finalize(self, file.close)
        self._descriptor = file.fileno()

        preamble = file.read(_PREAMBLE.size)
        if not preamble:
            raise DamagedModelError(f"{path} is empty; make a model with `foreword build`.")
        if len(preamble) < _PREAMBLE.size or not preamble.startswith(_MAGIC):
            raise DamagedModelError(
                f"{path} is not a Foreword model; make one from text with `foreword build`, "
                "or from an ARPA file or counts with `foreword import`."
            )
        _, format_, pages, header_length, expected = _PREAMBLE.unpack(preamble)
        if not 1 <= format_ <= FORMAT:
            raise DamagedModelError(
                f"{path} has format {format_}, and this release reads {FORMAT}; upgrade Foreword."
            )
        self._pages_at = _PREAMBLE.size + header_length + pages * KEY_BYTES + (pages + 1) * 8
        damaged = DamagedModelError(f"{path} is damaged or cut short; copy or build it again.")
        checksum = xxh3_64()
        while block := file.read(1 << 18):
            checksum.update(block)
        size = file.tell()
        if checksum.intdigest() != expected or self._pages_at > size:
            raise damaged

        file.seek(_PREAMBLE.size)
        self.header = file.read(header_length)
        self._bounds = file.read(pages * KEY_BYTES)
        self._offsets = array("Q", file.read((pages + 1) * 8))
        if self._pages_at + self._offsets[-1] != size:  # The checksum leaves the preamble out.
            raise damaged
        self.page_count: int = pages
        self.description = decode_description(self.header)
        self.version = checksum.hexdigest()[:12]

    @cached_property
    def bounds(self) -> list[bytes]:
        return [self._bounds[at : at + KEY_BYTES] for at in range(0, len(self._bounds), KEY_BYTES)]

    def pages(self, start: int, stop: int) -> list[bytes]:
        """A run of pages, by number."""
        offsets = self._offsets[start : stop + 1]
        run = self._read(offsets[0], offsets[-1])
        return [run[begin - offsets[0] : end - offsets[0]] for begin, end in pairwise(offsets)]

    def page(self, key: bytes) -> bytes:
        after = count_at_or_below(self._bounds, 0, self.page_count, key)
        return self._read(self._offsets[after - 1], self._offsets[after]) if after else b""

    def _read(self, start: int, end: int) -> bytes:
        run = os.pread(self._descriptor, end - start, self._pages_at + start)
        if len(run) != end - start:
            raise DamagedModelError(f"{self.path} was cut short while in use; open it again.")
        return run

    async def fetch(self, keys: Sequence[bytes]) -> list[bytes]:
        return [self.page(key) for key in keys]
