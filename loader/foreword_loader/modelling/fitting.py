"""Finding the threshold at which a model fills its budget, and writing the model."""

import zlib
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from foreword.errors import ForewordError
from foreword.model.codec import Codec
from foreword.model.file import write_model
from foreword.model.header import Description, Vocabulary, encode_header
from foreword_loader.arrays import Floats
from foreword_loader.modelling.footprint import fixed_bytes, page_bytes
from foreword_loader.modelling.paging import paginate
from foreword_loader.modelling.pruning import RANKS, prune, sizes_by_rank
from foreword_loader.modelling.smoothing import Level
from foreword_loader.workspace import Workspace

_AIM = 0.996  # The share of the budget that each try aims to fill.
_FULL = 0.99  # The share that is near enough.
_REDIS_OVERHEAD = 1.104  # A first guess; packing measures it.
_TRIES_TO_FILL = 4


@dataclass
class Estimates:
    """A whole unpruned model. Its partitions are in order of their contexts' last words."""

    unigrams: Floats
    partitions: int
    partition: Callable[[int], list[Level]]


@dataclass
class Model:
    description: Description
    header: bytes
    pages: list[bytes]
    redis_bytes: int
    whole: bool  # The budget had room for every n-gram.

    def write(self, path: Path) -> None:
        write_model(path, self.header, self.pages)


def require_budget(budget: int, *word_lists: Sequence[str]) -> None:
    """Refuses, before the work, a budget that a header with these sorted words would exceed."""
    packed = (zlib.compress("\n".join(words).encode(), 1) for words in word_lists)
    _require_room(budget, fixed_bytes(b"".join(packed)))


def _require_room(budget: int, fixed: int) -> None:
    if budget < fixed:
        raise ForewordError(
            f"Redis itself and the vocabulary take at least {fixed / 1e6:.2f} MB; "
            "give a larger --budget."
        )


def fit(
    estimates: Estimates,
    vocabulary: Vocabulary,
    description: Description,
    budget: int,
    workspace: Workspace,
) -> Model:
    """Fills in the vocabulary's unigrams and the description's numbers of n-grams."""
    size = len(vocabulary.tokens)
    codec = Codec(size)
    unigrams = codec.encode(np.arange(size), estimates.unigrams)
    vocabulary = replace(vocabulary, unigrams=array("I", unigrams.tobytes()))
    # With room for the numbers of n-grams, which are not known yet.
    fixed = fixed_bytes(encode_header(description, vocabulary)) + 200
    _require_room(budget, fixed)
    room = budget - fixed

    def measure(number: int) -> Floats:
        return sizes_by_rank(estimates.partition(number), codec.word_bits)

    sizes = sum(workspace.step("Sizing", measure, range(estimates.partitions)), np.zeros(RANKS))
    from_rank = np.append(np.cumsum(sizes[::-1])[::-1], 0)  # The size at each threshold.

    overhead, tries = _REDIS_OVERHEAD, 0
    while True:
        least_rank = int(np.argmax(from_rank * overhead <= max(0, _AIM * budget - fixed)))
        pages, ngrams = _pack(estimates, least_rank, description.order, workspace)
        used, tries = page_bytes(pages), tries + 1
        whole = least_rank == 0
        if used <= room and (whole or fixed + used >= _FULL * budget or tries >= _TRIES_TO_FILL):
            break
        del pages
        measured = used / from_rank[least_rank] if used else overhead
        overhead = measured if tries < _TRIES_TO_FILL else max(measured, overhead) * 1.01
    description = replace(description, ngrams=[size, *ngrams])
    return Model(description, encode_header(description, vocabulary), pages, fixed + used, whole)


def _pack(
    estimates: Estimates, least_rank: int, order: int, workspace: Workspace
) -> tuple[list[bytes], Sequence[int]]:
    codec = Codec(len(estimates.unigrams))

    def work(number: int) -> list[tuple[list[bytes], int]]:
        kept = prune(estimates.partition(number), estimates.unigrams, least_rank)
        return [(paginate(rows, codec), len(rows.words)) for rows in kept]

    by_order: list[list[bytes]] = [[] for _ in range(order - 1)]
    ngrams = [0] * (order - 1)
    for packed in workspace.step("Packing", work, range(estimates.partitions)):
        for level, (pages, count) in enumerate(packed):
            by_order[level] += pages
            ngrams[level] += count
    return [page for pages in by_order for page in pages], ngrams
