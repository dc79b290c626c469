"""`foreword load` beside `redis-cli --pipe` with the same commands, each into a fresh Redis.

Both are timed as whole processes, in turn, with their input in the page cache.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from hiredis import pack_command

from benchmarks.common import run, show
from foreword.model.file import ModelFile
from foreword_loader.publishing import Load
from tests.servers import RedisServer

RUNS = 7


def seconds(*command, **options):
    started = time.perf_counter()
    run(*command, **options)
    return time.perf_counter() - started


def main(data):
    foreword, model = Path(sys.executable).with_name("foreword"), data.full_model
    ours, piped = [], []
    with tempfile.TemporaryFile() as commands:
        commands.writelines(map(pack_command, Load(ModelFile(model), "default").commands()))
        for _ in range(RUNS):
            with RedisServer() as server:
                commands.seek(0)
                piped.append(seconds("redis-cli", "-p", server.port, "--pipe", stdin=commands))
            with RedisServer() as server:
                ours.append(seconds(foreword, "load", model, "--redis", server.url))
    medians = statistics.median(ours), statistics.median(piped)
    show(["Load, s", "redis-cli --pipe", "Ratio"], [[*medians, medians[0] / medians[1]]])
