"""The neural models beside the n-grams alone, through Redis and gRPC.

python -m benchmarks.neural DATA [PART...]    # latency, mail, support, corrections
"""

import math
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks import typos
from benchmarks.common import SMOL, Data, apply, messages, private_mb, quality, show, simulate
from foreword_loader.starter import starter_model
from foreword_simulator.autocorrect import type_straight_through
from foreword_simulator.habits import Habits
from foreword_simulator.load import Load
from foreword_simulator.measures import measure
from foreword_simulator.replay import Replay, Setup, replay
from foreword_simulator.streams import open_streams, runner, together
from foreword_simulator.typist import type_message
from foreword_simulator.word_error import word_error
from foreword_simulator.words import WORD, fold
from tests.servers import RedisServer, Server

LARGER = "HuggingFaceTB/SmolLM2-360M"
LOADS = (Load(1, 5, 20), Load(50, 5, 20), Load(500, 5, 15))
TYPISTS = 24
PATIENT = {"deadline_ms": 10_000}


@contextmanager
def serving(redis, neural, *models):
    """The neural model is mixed with those that are named before the port opens."""
    flags = [f"--only={name}" for name in models] + (["--neural", neural] if neural else [])
    with Server("--redis", redis.url, *flags) as server:
        yield server


def each_on_a_stream(connection, work, items):
    """The results of `work(stream, item)`, in order."""

    async def share():
        waiting, results = enumerate(items), {}

        async def take(stream):
            for at, item in waiting:
                results[at] = await work(stream, item)

        async with open_streams(connection, TYPISTS, PATIENT) as streams:
            await together(map(take, streams))
        return [results[at] for at in range(len(items))]

    with runner() as loop:
        return loop.run(share())


def show_latency(redis, data):
    rows = []
    for neural, loads in ((SMOL, LOADS), (LARGER, (LOADS[0], Load(20, 5, 20), LOADS[1]))):
        for load in loads:
            with serving(redis, neural, "default") as server:
                result = apply(server.target, messages(data.mail), load)
                memory = (
                    private_mb(server.process),
                    psutil.Process(server.process.pid).memory_info(),
                )
            ms = result.latency_ms
            answers = [100 * result.neural, ms.p90, ms.p95, ms.p99, result.errors]
            rows.append([neural, load.typists, *answers, memory[0], memory[1].rss / 1e6])
    headers = ["", "Typists", "Neural, %", "p90 ms", "p95 ms", "p99 ms", "Errors"]
    show([*headers, "Private MB", "Resident MB"], rows, floatfmt=".1f")


def show_mail(redis, data):
    rows = []
    for neural in (None, SMOL, LARGER):
        rows.append([neural or "N-grams alone"])
        with serving(redis, neural, "default", "starter") as server:
            for model in ("default", "starter"):
                options = ("--model", model, "--typists", TYPISTS, "--deadline-ms", 10_000)
                found = simulate(server.target, *data.mail, *options)
                rows[-1] += [
                    quality(found),
                    100 * found["keystroke_savings"],
                    100 * found["neural"],
                ]
    columns = ["Savings", "Neural, %"]
    show(["Mail: top-1 / top-3 / savings", "Full model", *columns, "Starter", *columns], rows)


def show_support(redis, data):
    replies = messages([data.held_out("support.txt")])
    asked = data.held_out("support-asked.txt").read_text("utf-8").splitlines()

    def savings(server, questions):
        result = Replay(type_message, Setup())

        def work(stream, pair):
            return result.type(pair[0], stream, {"replying_to": pair[1]})

        pairs = list(zip(replies, questions, strict=True))
        connection = {"target": server.target, "model": "support"}
        result.transcripts = each_on_a_stream(connection, work, pairs)
        return 100 * measure(result).keystroke_savings

    nothing = [""] * len(replies)
    with serving(redis, None, "support") as alone, serving(redis, SMOL, "support") as mixed:
        row = [savings(alone, nothing), savings(mixed, nothing), savings(mixed, asked)]
    show(["Savings on support: n-grams", "Mixed", "With replying_to"], [row])


def show_corrections(redis, data):
    cases, mail = typos.real_typos(data), messages(data.mail)
    plain = [" ".join(WORD.findall(fold(message))) for message in mail[::3]]

    async def correct(stream, case):
        before, typo, _ = case
        reply = await stream.round_trip(before + typo)
        return typos.outcome(before, typo, reply.corrections)

    async def bits(stream, text):
        total = 0.0
        for at, key in enumerate(text):
            keys = (await stream.round_trip(text[:at], next_keys=True)).next_keys
            total -= math.log2(next(each.probability for each in keys if each.text == key))
        return total

    def errors(connection, **habits):
        setup = Setup(TYPISTS, Habits(**habits), PATIENT)
        with runner() as loop:
            typed = loop.run(replay(connection, type_straight_through, mail, setup))
        return 100 * word_error(typed.transcripts).after

    rows = []
    for neural in (None, SMOL):
        with serving(redis, neural, "default") as server:
            connection = {"target": server.target}
            outcomes = each_on_a_stream(connection, correct, cases)
            rows.append(
                [
                    neural or "N-grams alone",
                    *typos.shares(cases, outcomes),
                    errors(connection, mistake_rate=typos.ONE_IN_EIGHT),
                    errors(connection, touch_spread=typos.TOUCH_SPREAD),
                    sum(each_on_a_stream(connection, bits, plain)) / sum(map(len, plain)),
                ]
            )
    headers = ["", "Among three", "First", "Space fixes", "Precision"]
    show([*headers, "Word error, one in eight", "With taps", "Bits a character"], rows)


PARTS = {
    "latency": show_latency,
    "mail": show_mail,
    "support": show_support,
    "corrections": show_corrections,
}


def main(data, parts=PARTS):
    with RedisServer() as redis:
        redis.load(data.full_model)
        redis.load(starter_model(), "starter")
        redis.load(data.support_model, "support")
        for part in parts:
            PARTS[part](redis, data)


if __name__ == "__main__":
    folder, *chosen = sys.argv[1:]
    main(Data(Path(folder)), chosen or PARTS)
