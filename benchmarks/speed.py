"""The service with the full model in Redis, beside an echo server and Presage."""

import itertools
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil

from benchmarks.common import cpu_seconds, messages, show
from benchmarks.peers import Presage
from foreword import Client
from foreword_simulator.load import Load, drive, keystrokes
from foreword_simulator.streams import open_streams, runner, together
from tests.servers import RedisServer, Server, free_port

PACED = (Load(1000, 5, 10), Load(400, 5, 15))
ONE_BY_ONE = 5000


@contextmanager
def echo():
    """Its address and its processes."""
    target = f"127.0.0.1:{free_port()}"
    command = [sys.executable, "-m", "benchmarks.echo_server", target]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            yield target, [process]
        finally:
            process.kill()


@contextmanager
def cold_service(redis):
    started = time.perf_counter()
    with Server("--redis", redis.url, "--redis-timeout-ms", 60) as server:
        ready = time.perf_counter() - started
        yield server.target, [server.process, redis.process]
        memory = psutil.Process(server.process.pid).memory_info().rss / 1e6
        print(f"(worker ready in {ready:.2f} s, ended at {memory:.0f} MB)", file=sys.stderr)


def apply(target, texts, load):
    with runner() as loop:
        return loop.run(drive({"target": target}, texts, load))


def cpu_per_key(target, processes, texts):
    """Microseconds, with each of 64 streams sending every character of its own messages once."""

    async def typist(stream, own):
        for text in itertools.islice(keystrokes(own, 0), sum(map(len, own))):
            await stream.round_trip(text)

    async def type_all():
        async with open_streams({"target": target}, 64, {}, None) as streams:
            await together(typist(stream, texts[at::64]) for at, stream in enumerate(streams))

    before = cpu_seconds(*processes)
    with runner() as loop:
        loop.run(type_all())
    return 1e6 * (cpu_seconds(*processes) - before) / sum(map(len, texts))


def mean_ms(predict, texts):
    keys = list(itertools.islice(keystrokes(texts, 0), ONE_BY_ONE))
    started = time.perf_counter()
    for text in keys:
        predict(text)
    return 1000 * (time.perf_counter() - started) / len(keys)


def main(data):
    texts, mail = messages([*data.web, *data.mail]), messages(data.mail)
    with RedisServer() as redis:
        redis.load(data.full_model)
        servers = {"Echo": echo, "Foreword": lambda: cold_service(redis)}
        costs, redis_before = [], cpu_seconds(redis.process)
        for name, start in servers.items():
            with start() as (target, processes):
                # An echo has no caches to warm, so a share of the text tells as much.
                costs.append(
                    cpu_per_key(target, processes, texts[::5] if name == "Echo" else texts)
                )
        show(["Echo, CPU µs a key", "Service and Redis", "Ratio"], [[*costs, costs[0] / costs[1]]])
        keys = sum(map(len, texts))
        redis_us = 1e6 * (cpu_seconds(redis.process) - redis_before) / keys
        sent = redis.client.info("stats")["total_net_output_bytes"] / keys
        show(["Of that, Redis's µs", "Bytes from Redis a key"], [[redis_us, sent]])

        rows = []
        for load, (name, start) in itertools.product(PACED, servers.items()):
            with start() as (target, _):
                result = apply(target, texts, load)
            latency = result.latency_ms
            cells = [latency.p50, latency.p99, result.errors, result.degraded, result.generator_cpu]
            rows.append([load.typists, name, *cells])
        show(["Typists", "", "p50 ms", "p99 ms", "Errors", "Degraded", "Generator's cores"], rows)

        with cold_service(redis) as (target, _), Client(target) as client:
            ours = mean_ms(client.stream().round_trip, mail)
        with echo() as (target, _), Client(target) as client:
            floor = mean_ms(client.stream().round_trip, mail)
    theirs = mean_ms(Presage().predict, mail)
    headers = ["Round trip, ms", "Echo's", "Presage in process", "Ratio"]
    show(headers, [[ours, floor, theirs, theirs / ours]])
