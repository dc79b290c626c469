"""The service with the full model in Redis, beside an echo server and Presage."""

import itertools
import subprocess
import sys
import time
from contextlib import AsyncExitStack, contextmanager

import numpy as np
import psutil

from benchmarks.common import cpu_seconds, messages, show
from benchmarks.metronome import play
from benchmarks.peers import Presage
from foreword import AsyncClient, Client
from foreword_simulator.load import Load, keystrokes
from foreword_simulator.streams import Percentiles, open_streams, runner, together
from tests.servers import RedisServer, Server, free_port

STREAMS = 64
ROUNDS = 40
# Typists, and the workers that serve them.
PACED = ((400, 1), (1000, 1), (1000, 2))
PACED_SECONDS = 20
ONE_BY_ONE = 5000
TURNS = 3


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


@contextmanager
def cold_service(redis, workers=1):
    started = time.perf_counter()
    with Server("--redis", redis.url, "--redis-timeout-ms", 60, "--workers", workers) as server:
        ready = time.perf_counter() - started
        yield server.target, [server.process, redis.process]
        parent = psutil.Process(server.process.pid)
        memory = max(each.memory_info().rss for each in (parent, *parent.children())) / 1e6
        print(f"(ready in {ready:.2f} s; a worker ended at {memory:.0f} MB)", file=sys.stderr)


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


def show_cpu(redis, texts):
    before, keys = cpu_seconds(redis.process), sum(map(len, texts))
    with echo() as theirs, cold_service(redis) as ours, runner() as loop:
        costs = loop.run(cpu_per_key([theirs, ours], texts))
    show(["Echo, CPU µs a key", "Service and Redis", "Ratio"], [[*costs, costs[0] / costs[1]]])
    redis_us = 1e6 * (cpu_seconds(redis.process) - before) / keys
    sent = redis.client.info("stats")["total_net_output_bytes"] / keys
    show(["Of that, Redis's µs", "Bytes from Redis a key"], [[redis_us, sent]])


def show_latency(redis, texts):
    rows = []
    for typists, workers in PACED:
        for name, server in (
            ("Echo", echo()),
            (f"{workers} of ours", cold_service(redis, workers)),
        ):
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


def show_round_trips(redis, texts):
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
        with cold_service(redis) as (ours, _), echo() as (floor, _):
            return measure(ours), measure(floor), mean_ms(Presage().predict, texts)

    rows = []
    for name, measure in (("Client", blocking), ("AsyncClient", with_asyncio)):
        ours, floor, theirs = np.mean([turn(measure) for _ in range(TURNS)], axis=0)
        rows.append([name, ours, floor, theirs, theirs / ours])
    show(["Round trip, ms", "Ours", "Echo's", "Presage in process", "Ratio"], rows)


def main(data):
    texts = messages([*data.web, *data.mail])
    with RedisServer() as redis:
        redis.load(data.full_model)
        show_cpu(redis, texts)
        show_latency(redis, texts)
        show_round_trips(redis, messages(data.mail))
