"""The service with the full model in Redis, beside an echo server and Presage.

With BASELINE set to another checkout's `foreword` command, that one is measured beside ours:

    BASELINE=../old/.venv/bin/foreword python -m benchmarks.speed DATA [PART...]

The parts are cpu, latency, reloads, flood and trips. Each serves the full model, or
the file that MODEL or BASELINE_MODEL names.
"""

import itertools
import os
import subprocess
import sys
import time
from contextlib import AsyncExitStack, ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.common import Data, cpu_seconds, messages, private_mb, run, show, twin_of
from benchmarks.metronome import play
from benchmarks.peers import Presage
from foreword import AsyncClient, Client
from foreword.v1.predictor_pb2 import PredictRequest
from foreword_simulator.load import Load, keystrokes
from foreword_simulator.streams import Percentiles, open_streams, runner, together
from tests.servers import FOREWORD, RedisServer, Server, eventually, free_port

STREAMS = 64
ROUNDS = 40
# Typists, and the workers that serve them.
PACED = ((400, 1), (1000, 1), (1000, 2))
PACED_SECONDS = 20
ONE_BY_ONE = 5000
TURNS = 3
RELOADS = 3
FLOOD = 500


class Service(NamedTuple):
    name: str
    command: list
    model: Path
    redis: RedisServer

    def run(self, *arguments):
        run(*self.command, *arguments, "--redis", self.redis.url)

    def start(self, workers=1):
        flags = ("--redis", self.redis.url, "--redis-timeout-ms", 60, "--workers", workers)
        return Server(*flags, command=self.command)

    @contextmanager
    def cold(self, workers=1):
        """Its address and its processes."""
        with self.start(workers) as server:
            yield server.target, [server.process, self.redis.process]


@contextmanager
def echo():
    """Its address and its processes."""
    target = f"127.0.0.1:{free_port()}"
    command = [sys.executable, "-m", "benchmarks.echo_server", target]
    # Launched as `Server` is: Linux shares out the cores by session, which changes both's costs.
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            process.stdout.readline()
            yield target, [process]
        finally:
            process.kill()


async def cpu_per_key(servers, texts):
    """Microseconds for each server, with every character of the messages sent once.

    The servers take turns, as a shared machine's speed drifts by a fifth within minutes.
    """

    async def typist(stream, keys):
        for text in keys:
            await stream.round_trip(text)

    # Equal shares, so that all the streams are busy to the end, each with a mix of sources.
    mixed = [text for at in range(STREAMS) for text in texts[at::STREAMS]]
    keys = list(itertools.islice(keystrokes(mixed, 0), sum(map(len, texts))))
    cuts = [len(keys) * at // (STREAMS * ROUNDS) for at in range(STREAMS * ROUNDS + 1)]
    parts = [keys[start:stop] for start, stop in itertools.pairwise(cuts)]
    seconds = [0.0] * len(servers)
    async with AsyncExitStack() as stack:
        streams = [
            await stack.enter_async_context(open_streams({"target": target}, STREAMS, {}, None))
            for target, _ in servers
        ]
        for turn, at in itertools.product(range(ROUNDS), range(len(servers))):
            before = cpu_seconds(*servers[at][1])
            await together(map(typist, streams[at], parts[turn::ROUNDS], strict=False))
            seconds[at] += cpu_seconds(*servers[at][1]) - before
    return [1e6 * each / len(keys) for each in seconds]


def show_cpu(services, texts):
    def used(redis):
        return np.array(
            [cpu_seconds(redis.process) * 1e6, redis.client.info()["total_net_output_bytes"]]
        )

    keys = sum(map(len, texts))
    with ExitStack() as stack, runner() as loop:
        servers = [stack.enter_context(each) for each in (echo(), *(s.cold() for s in services))]
        before = [used(service.redis) for service in services]
        floor, *costs = loop.run(cpu_per_key(servers, texts))
        memory = [private_mb(processes[0]) for _, processes in servers[1:]]
    rows = [
        [service.name, cost, costs[-1] / cost, *(used(service.redis) - earlier) / keys, held]
        for service, cost, earlier, held in zip(services, costs, before, memory, strict=True)
    ]
    headers = [
        "",
        "CPU µs a key",
        "Rate beside the last",
        "Redis's µs",
        "Bytes from it",
        "Private MB",
    ]
    show(headers, [["Echo", floor, costs[-1] / floor], *rows])


def show_reloads(services, texts):
    rows = []
    for service in services[:1]:  # The twin is in today's format, which a baseline may not read.
        service.run("load", twin_of(service.model))
        service.run("load", service.model)
        started = time.perf_counter()
        with service.start() as server:
            rows.append([service.name, time.perf_counter() - started])
            for reloads in range(RELOADS + 1):
                if reloads:
                    service.run("models", "rollback")
                eventually(lambda n=reloads: len(server.events("model ready")) > n)
                play(server.target, texts, Load(1000, 5, 3))
                rows[-1].append(private_mb(server.process))
        service.run("load", service.model)
    show(["", "Ready in, s", "Private MB", *(f"Reload {n + 1}" for n in range(RELOADS))], rows)


def show_flood(services, _):
    """A worker's peak memory under many calls of nearly the largest size, sent at once."""
    request, rows = PredictRequest(text="how are " * 487_500), []
    for service in services:
        with service.start() as server, Client(server.target) as client:
            resident = psutil.Process(server.process.pid).memory_info
            before = peak = resident().rss
            calls = [client.stub.Suggest.future(request) for _ in range(FLOOD)]
            while not all(call.done() for call in calls):
                peak = max(peak, resident().rss)
                time.sleep(0.005)
            answered = sum(not call.exception() for call in calls)
        rows.append([service.name, answered, before / 1e6, peak / 1e6])
    show(["", "Answered", "Resident MB before", "At the peak"], rows, floatfmt=".0f")


def show_latency(services, texts):
    rows = []
    for typists, workers in PACED:
        servers = [(f"{each.name}, {workers}", each.cold(workers)) for each in services]
        for name, server in [("Echo", echo()), *servers]:
            with server as (target, (process, *_)):
                family = [process, *psutil.Process(process.pid).children()]
                before = cpu_seconds(*family)
                tally, generator = play(target, texts, Load(typists, 5, PACED_SECONDS))
                cores = (cpu_seconds(*family) - before) / PACED_SECONDS
            latency = Percentiles.of(tally.latencies_ms)
            faults = [tally.errors, tally.degraded]
            rows.append([typists, name, latency.p50, latency.p99, *faults, cores, generator])
    show(
        ["Typists", "Workers", "p50 ms", "p99 ms", "Errors", "Degraded", "Cores", "Generator's"],
        rows,
    )


def first_keys(texts):
    return list(itertools.islice(keystrokes(texts, 0), ONE_BY_ONE))


def mean_ms(predict, texts):
    keys = first_keys(texts)
    started = time.perf_counter()
    for text in keys:
        predict(text)
    return 1000 * (time.perf_counter() - started) / len(keys)


def show_round_trips(services, texts):
    def blocking(target):
        with Client(target) as client:
            return mean_ms(client.stream().round_trip, texts)

    async def one_by_one(target):
        keys = first_keys(texts)
        async with AsyncClient(target) as client:
            stream, started = client.stream(), time.perf_counter()
            for text in keys:
                await stream.round_trip(text)
            return 1000 * (time.perf_counter() - started) / len(keys)

    def with_asyncio(target):
        with runner() as loop:
            return loop.run(one_by_one(target))

    def turn(measure):
        with services[0].cold() as (ours, _), echo() as (floor, _):
            return measure(ours), measure(floor), mean_ms(Presage().predict, texts)

    rows = []
    for name, measure in (("Client", blocking), ("AsyncClient", with_asyncio)):
        ours, floor, theirs = np.mean([turn(measure) for _ in range(TURNS)], axis=0)
        rows.append([name, ours, floor, theirs, theirs / ours])
    show(["Round trip, ms", "Ours", "Echo's", "Presage in process", "Ratio"], rows)


PARTS = {
    "cpu": show_cpu,
    "latency": show_latency,
    "reloads": show_reloads,
    "flood": show_flood,
    "trips": show_round_trips,
}


def main(data, parts=PARTS):
    model = Path(os.environ.get("MODEL") or data.full_model)
    checkouts = [("Ours", FOREWORD, model)]
    if baseline := os.environ.get("BASELINE"):
        checkouts.append(("Baseline", [baseline], Path(os.environ.get("BASELINE_MODEL", model))))
    with ExitStack() as stack:
        services = [Service(*each, stack.enter_context(RedisServer())) for each in checkouts]
        for service in services:
            service.run("load", service.model)
        for part in parts:
            PARTS[part](services, messages(data.mail if part == "trips" else data.web + data.mail))


if __name__ == "__main__":
    folder, *chosen = sys.argv[1:]
    main(Data(Path(folder)), chosen or PARTS)
