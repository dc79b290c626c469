"""A worker's memory over ten minutes of streams that come and go."""

import psutil

from benchmarks.common import messages, show
from benchmarks.speed import apply
from foreword_simulator.load import Load
from tests.servers import RedisServer, Server

MINUTES = 10
ROUND = Load(typists=300, pace=5, seconds=5)


def main(data):
    # Far more text than any cache holds, so that the caches never stop turning over.
    texts = messages([data.corpus("en_US.twitter")])
    rows = []
    with RedisServer() as redis:
        redis.load(data.full_model)
        with Server("--redis", redis.url) as server:
            worker = psutil.Process(server.process.pid)
            for minute in range(1, MINUTES + 1):
                results = []
                for _ in range(int(60 / ROUND.seconds)):
                    results.append(apply(server.target, texts[-ROUND.typists * 4 :], ROUND))
                    del texts[-ROUND.typists * 4 :]
                keys, errors = (sum(getattr(r, n) for r in results) for n in ("answers", "errors"))
                rows.append([minute, keys, errors, worker.memory_info().rss / 1e6])
    show(["Minute", "Keys", "Errors", "Resident MB"], rows, floatfmt=".0f")
