"""What the service counts.

A keystroke only adds to integers. They lie in memory that the workers share, a row for each, so any
worker can report for all of them, and a replaced worker's counts go on from where they were.
"""

import math
import mmap
from bisect import bisect_left

from grpc import StatusCode

from foreword.v1.predictor_pb2 import DESCRIPTOR, PredictResponse

METHODS = [method.name for method in DESCRIPTOR.services_by_name["PredictorService"].methods]
ENDINGS = ["idle", "displaced", "expired", "shutdown"]
REFUSALS = ["full", "quota", "memory", "eviction"]
SECONDS = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1.0]

_NAMES = [
    *(("bucket", at) for at in range(len(SECONDS) + 1)),
    "seconds",
    "degraded",
    "neural",
    "streams",
    "starts",
    *(("ended", reason) for reason in ENDINGS),
    *(("refused", reason) for reason in REFUSALS),
    *((method, code) for method in METHODS for code in StatusCode),
]
_CELLS: dict[object, int] = {name: at for at, name in enumerate(_NAMES)}
_SECONDS = _CELLS["seconds"]


class SharedCounters:
    """Every worker's counts. Make it before they are forked."""

    def __init__(self, workers: int = 1) -> None:
        self.cells = memoryview(mmap.mmap(-1, 8 * len(_CELLS) * workers)).cast("d")

    def total(self, name: object) -> float:
        return math.fsum(self.cells[_CELLS[name] :: len(_CELLS)].tolist())


class Metrics:
    """One worker's counts."""

    def __init__(self, counters: SharedCounters | None = None, worker: int = 0) -> None:
        self.counters = counters or SharedCounters()
        self._row = self.counters.cells[worker * len(_CELLS) : (worker + 1) * len(_CELLS)]
        self._answered = {method: _CELLS[method, StatusCode.OK] for method in METHODS}
        self._row[_CELLS["starts"]] += 1
        self.streams_open(0)

    def predicted(self, method: str, reply: PredictResponse, seconds: float) -> None:
        row = self._row
        row[self._answered[method]] += 1
        row[bisect_left(SECONDS, seconds)] += 1
        row[_SECONDS] += seconds
        if reply.degraded:
            row[_CELLS["degraded"]] += 1
        if reply.neural:
            row[_CELLS["neural"]] += 1

    def finished(self, method: str, code: StatusCode) -> None:
        self._row[_CELLS[method, code]] += 1

    def stream_ended(self, reason: str) -> None:
        self._row[_CELLS["ended", reason]] += 1

    def learning_refused(self, reason: str) -> None:
        self._row[_CELLS["refused", reason]] += 1

    def streams_open(self, count: int) -> None:
        self._row[_CELLS["streams"]] = count
