"""Between a row's entries and probabilities, many at a time."""

from collections.abc import Buffer
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from foreword.model.pages import Packing


class Codec(Packing):
    def __init__(self, vocabulary_size: int) -> None:
        super().__init__(vocabulary_size)
        self.table = _probabilities(self.cost_bits, self.cost_step)

    def encode(
        self, words: NDArray[np.integer], probabilities: NDArray[np.floating]
    ) -> NDArray[np.uint32]:
        costs = np.log(np.maximum(probabilities, 1e-30)) * (-1 / self.cost_step) + 0.5
        entries: NDArray[np.uint32] = costs.clip(0, self.cost_mask).astype(np.uint32)
        entries |= words.astype(np.uint32) << np.uint32(self.cost_bits)
        return entries

    def decode(self, entries: Buffer) -> tuple[NDArray[np.integer], NDArray[np.float64]]:
        packed = np.frombuffer(entries, np.uint32)
        return packed >> self.cost_bits, self.table.take(packed & self.cost_mask)


@lru_cache
def _probabilities(cost_bits: int, cost_step: float) -> NDArray[np.float64]:
    return np.exp(-cost_step * np.arange(1 << cost_bits))
