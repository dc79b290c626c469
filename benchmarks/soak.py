"""A worker's memory over ten minutes of streams that come and go, and then through reloads."""

import subprocess

from benchmarks.common import apply, messages, private_mb, show, twin_of
from benchmarks.metronome import play
from foreword_simulator.load import Load
from foreword_simulator.streams import Percentiles
from tests.servers import FOREWORD, RedisServer, Server

MINUTES = 10
ROUND = Load(typists=300, pace=5, seconds=5)
RELOADS = 3
RELOAD = Load(typists=400, pace=5, seconds=20)


def main(data):
    # Far more text than any cache holds, so that the caches never stop turning over.
    texts = messages([data.corpus("en_US.twitter")])

    def fresh(load):
        return [texts.pop() for _ in range(4 * load.typists)]

    with RedisServer() as redis:
        redis.load(twin_of(data.full_model))
        redis.load(data.full_model)
        with Server("--redis", redis.url) as server:
            rows = []
            for minute in range(1, MINUTES + 1):
                rounds = range(int(60 / ROUND.seconds))
                results = [apply(server.target, fresh(ROUND), ROUND) for _ in rounds]
                keys, errors = (sum(getattr(r, n) for r in results) for n in ("answers", "errors"))
                rows.append([minute, keys, errors, private_mb(server.process)])
            show(["Minute", "Keys", "Errors", "Private MB"], rows, floatfmt=".0f")

            rows, rollback = [], [*FOREWORD, "models", "rollback", "--redis", redis.url]
            for _ in range(RELOADS):
                # The pause lets the generator start first.
                command = ["sh", "-c", 'sleep 2; exec "$@"', "sh", *rollback]
                with subprocess.Popen(command, stdout=subprocess.DEVNULL):
                    tally, _ = play(server.target, fresh(RELOAD), RELOAD)
                latency, opened = Percentiles.of(tally.latencies_ms), server.events("model ready")
                memory = private_mb(server.process)
                rows.append([len(opened) - 1, tally.errors, latency.p99, latency.max, memory])
            show(["Reload", "Errors", "p99 ms", "Worst ms", "Private MB"], rows, floatfmt=".0f")
