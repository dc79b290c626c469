"""Model files of any size whose pages are random bytes, for testing what only moves pages."""

import random

from foreword.model.file import ModelFile, write_model
from foreword.model.pages import KEY_BYTES


def random_model(path, header_from, pages=300, page_bytes=40, seed=0):
    chance = random.Random(seed)
    # Few byte values, and the ones that mean something to Redis's protocol and its ranges.
    bounds = set()
    while len(bounds) < pages:
        bounds.add(
            bytes([chance.randint(2, 4), *chance.choices(b"\0\r\n([{}\xff", k=KEY_BYTES - 1)])
        )
    content = [bound + chance.randbytes(page_bytes) for bound in sorted(bounds)]
    write_model(path, ModelFile(header_from).header, content)
    return path
