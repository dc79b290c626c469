# cython: annotation_typing=True
"""What the engine asks its caller for. A step yields a need, and goes on once it is met."""

from collections.abc import Generator, Iterable, Iterator

from foreword.engine.cursor import Cursor
from foreword.engine.model import Model
from foreword.model.distribution import Distribution
from foreword.model.ngrams import History, Pages


class NeuralPass:
    """The caller sets `mixed`, unless the pass is late. It waits only if the need is `urgent`."""

    def __init__(self, cursor: Cursor, urgent: bool) -> None:
        self.cursor = cursor
        self.urgent = urgent
        self.mixed: Distribution | None = None


Fetch = list[tuple[Model, Pages]]  # One round trip's worth.
Need = Fetch | NeuralPass


def distribution(
    model: Model, history: History
) -> Generator[Need, None, tuple[Distribution, bool]]:
    """A history's distribution, and whether it is whole or the store was away."""
    found = model.ngrams.look_up(history)
    if isinstance(found, Distribution):
        return found, True
    yield [(model, found)]
    return model.ngrams.read(found), bool(found.pages)


def together(steps: Iterable[Iterator[Need]]) -> Iterator[Need]:
    """Takes several requests through their steps, so that they share round trips."""
    waiting = list(steps)
    while waiting:
        fetch: Fetch = []
        running, waiting = waiting, []
        for each in running:
            for need in each:
                if isinstance(need, NeuralPass):
                    yield need
                else:
                    fetch += need
                    waiting.append(each)
                    break
        if fetch:
            yield fetch
