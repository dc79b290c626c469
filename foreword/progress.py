"""Progress bars for long commands."""

from typing import Any

from tqdm import tqdm


def progress(step: str, total: int | None, unit: str = "B") -> tqdm[Any]:
    """A bar on standard error, shown only on a terminal and only once a step proves slow."""
    return tqdm(desc=step, total=total, unit=unit, unit_scale=True, disable=None, delay=0.5)
