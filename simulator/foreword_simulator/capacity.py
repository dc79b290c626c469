"""Finding the highest load that holds a given p99."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from foreword.client import Connection
from foreword_simulator.load import Load, LoadResult, drive

_PRECISION = 0.1


@dataclass
class Search:
    """Doubles the typists until a step fails, then halves the gap until it is within a tenth."""

    p99_ms: float
    first: int
    steps: list[LoadResult] = field(default_factory=list)

    @property
    def best(self) -> LoadResult | None:
        """The heaviest step that held."""
        held = (step for step in self.steps if step.holds(self.p99_ms))
        return max(held, key=lambda step: step.typists, default=None)

    @property
    def limit(self) -> LoadResult | None:
        """The lightest step that failed."""
        failed = (step for step in self.steps if not step.holds(self.p99_ms))
        return min(failed, key=lambda step: step.typists, default=None)

    @property
    def generator_limited(self) -> bool:
        return self.limit is not None and self.limit.generator_limited

    def next_typists(self) -> int | None:
        """How many to try next, or None when the search is over."""
        held = self.best.typists if self.best else 0
        if self.limit is None:
            return 2 * held or self.first
        if self.limit.typists - held <= max(1, held * _PRECISION):
            return None
        return (held + self.limit.typists) // 2

    def as_json(self) -> dict[str, Any]:
        return {
            "model_versions": sorted({v for step in self.steps for v in step.model_versions}),
            "p99_ms": self.p99_ms,
            "typists": self.best.typists if self.best else 0,
            "achieved_rate": self.best.achieved_rate if self.best else 0,
            "generator_limited": self.generator_limited,
            "steps": [asdict(step) for step in self.steps],
        }

    def verdict(self) -> str:
        target = f"a p99 of {self.p99_ms:g} ms without errors"
        if best := self.best:
            rate = f"{best.achieved_rate:,.0f} keys a second"
            verdict = f"The highest load that held {target}: {best.typists:,} typists, {rate}."
        else:
            verdict = f"No load that was tried held {target}."
        if self.limit is None:
            verdict += " The search ended before any load failed."
        elif self.generator_limited:
            verdict += " The generator itself was the limit, so the service may hold more."
        return verdict


async def find_capacity(
    connection: Connection, messages: Sequence[str], load: Load, p99_ms: float
) -> Search:
    """Tries loads like this one, with more or fewer typists."""
    search = Search(p99_ms, load.typists)
    while typists := search.next_typists():
        search.steps.append(await drive(connection, messages, replace(load, typists=typists)))
    return search
