"""The threads and the scratch space of one build."""

import os
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from foreword.errors import ForewordError
from foreword.progress import progress

LEAST_MEMORY = 1_000_000_000
_MEMORY_PER_THREAD = 500_000_000


class Stored(NamedTuple):
    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]


class Scratch:
    """Arrays on disk, in a file with no name, so that not even a killed build leaves it behind."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
        self._size = 0
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def put(self, array: NDArray[Any]) -> Stored:
        with self._lock:
            stored = Stored(self._size, array.dtype, array.shape)
            self._size += array.nbytes
        data, offset = np.ascontiguousarray(array).reshape(-1).view(np.uint8), stored.offset
        try:
            while len(data):
                written = os.pwrite(self._file.fileno(), data.data, offset)
                data, offset = data[written:], offset + written
        except OSError as error:
            raise ForewordError(
                f"{self._folder}: {error.strerror}. A build needs scratch space of about eight "
                "times its text; make room, or name another folder with --scratch."
            ) from error
        return stored

    def get(self, stored: Stored) -> NDArray[Any]:
        array = np.empty(stored.shape, stored.dtype)
        self.read_into(array, stored.offset)
        return array

    def read_into(self, array: NDArray[Any], offset: int) -> None:
        if array.size:
            os.preadv(self._file.fileno(), [array.data], offset)


class Workspace:
    """NumPy and Polars release the GIL, so threads use every core and share one copy of memory."""

    def __init__(self, memory: int, folder: Path) -> None:
        if memory < LEAST_MEMORY:
            raise ForewordError("A build needs a --memory of at least 1GB.")
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.threads = min(cores or 1, memory // _MEMORY_PER_THREAD)
        self.block_bytes = min(16_000_000, memory // self.threads // 125)
        self.folder = folder

    def scratch(self) -> Scratch:
        return Scratch(self.folder)

    def map[Item, Result](
        self, work: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Results in order, with only as many items in hand as keep the threads busy."""
        pool = ThreadPoolExecutor(self.threads)
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 2 * self.threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def step[Item, Result](
        self, name: str, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        """The same, with a progress bar."""
        with progress(name, len(items), "part") as bar:
            for result in self.map(work, items):
                bar.update()
                yield result
