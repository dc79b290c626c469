"""Sampling a corpus, and setting messages aside for testing."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from foreword.errors import ForewordError


@dataclass(frozen=True)
class Selection:
    """Keeps the share `sample` of all lines, and holds out the share `holdout` of those."""

    sample: float = 1.0
    holdout: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.sample <= 1:
            raise ForewordError(f"the sample must be above 0 and at most 1, not {self.sample}")
        if not 0 <= self.holdout < 1:
            raise ForewordError(f"the held-out share must be from 0 to below 1, not {self.holdout}")

    def split(self, lines: pl.DataFrame, first_line: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The training lines and the held-out lines of a block that starts at line `first_line`."""
        seed = self.seed % 2**64
        if self.sample < 1:
            # One draw for each line number, so the size of the blocks changes nothing.
            draws = np.random.Generator(np.random.PCG64(seed).advance(first_line)).random(
                len(lines)
            )
            lines = lines.filter(pl.Series(draws < self.sample))
        if not self.holdout:
            return lines, lines.clear()
        # Chosen by content, so that a message and all its copies fall on the same side.
        content = _without_case_or_spacing(lines["line"])
        held_out = (content.hash(seed) < int(self.holdout * 2**64)) & (content != "")
        return lines.filter(~held_out), lines.filter(held_out)


_SPACING = [chr(code) for code in range(0x3001) if code < 0x20 or chr(code).isspace()] + ["\ufeff"]


def _without_case_or_spacing(lines: pl.Series) -> pl.Series:
    # Upper case, since it also unites ß with SS, and the two forms of sigma.
    return lines.str.to_uppercase().str.replace_many(_SPACING, [""] * len(_SPACING))
