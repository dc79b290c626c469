"""The neural model beside the n-grams alone."""

from benchmarks.common import apply, messages, quality, show, simulate
from foreword_loader.starter import starter_model
from foreword_simulator.load import Load
from tests.servers import RedisServer, Server

NEURAL = ("--neural", "HuggingFaceTB/SmolLM2-135M")
LOADS = (Load(1, 5, 40), Load(50, 5, 20), Load(500, 5, 15))


def main(data):
    with RedisServer() as redis:
        redis.load(data.full_model)
        redis.load(starter_model(), "starter")
        rows = []
        for load in LOADS:
            with Server("--redis", redis.url, "--only", "default", *NEURAL) as server:
                result = apply(server.target, messages(data.mail), load)
            ms = result.latency_ms
            rows.append([load.typists, 100 * result.neural, ms.p90, ms.p95, ms.p99, result.errors])
        show(["Typists", "Neural, %", "p90 ms", "p95 ms", "p99 ms", "Errors"], rows, floatfmt=".1f")

        rows = []
        with Server("--redis", redis.url, *NEURAL) as mixed, Server("--redis", redis.url) as alone:
            for model in ("default", "starter"):
                options = (*data.mail, "--model", model, "--typists", 12, "--deadline-ms", 10_000)
                without, within = (simulate(server.target, *options) for server in (alone, mixed))
                rows.append([model, quality(without), quality(within), 100 * within["neural"]])
        show(["Mail: top-1 / top-3 / savings", "N-grams", "Mixed", "Neural, %"], rows)
