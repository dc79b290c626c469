"""What a profile and look-ahead add, and what they cost."""

import itertools
import secrets

from benchmarks.common import cpu_seconds, messages, run, show, simulate
from foreword import Client
from foreword_simulator.load import keystrokes
from tests.servers import FOREWORD, RedisServer, Server


def cpu_per_key(redis, texts, keys, learned=(), **options):
    """Microseconds of a fresh service and its Redis, for one typist."""
    with Server("--redis", redis.url) as server, Client(server.target) as client:
        for message in learned:
            client.learn(options["profile_key"], message)
        stream = client.stream(**options)
        before = cpu_seconds(server.process, redis.process)
        for text in itertools.islice(keystrokes(texts, 0), keys):
            stream.round_trip(text)
        return 1e6 * (cpu_seconds(server.process, redis.process) - before) / keys


def main(data):
    sms = data.held_out("sms-by-sender.tsv")
    one_sender = [line.split("\t")[1] for line in messages([sms])[:500]]
    with RedisServer() as redis:
        redis.load(data.full_model)
        with Server("--redis", redis.url) as server:
            learn = ("--target", server.target, "--learn", "--typists", 13)
            print(run(*FOREWORD, "simulate", sms, *learn).decode())
        with Server("--redis", redis.url) as server:
            ahead = simulate(server.target, *data.mail, "--look-ahead", "--round-trip-ms", 100)
        waits = ahead["network"]
        row = [100 * waits["within_20_ms"], ahead["mean_reply_bytes"], waits["wrong_bars"]]
        show(["Bars within 20 ms, %", "Mean reply, bytes", "Wrong bars"], [row], floatfmt=".1f")

        learned, typed, key = one_sender[:400], one_sender[400:], secrets.token_hex(32)
        plain = cpu_per_key(redis, typed, 4000)
        costs = {
            "Plain": plain,
            "With a profile": cpu_per_key(redis, typed, 4000, learned, profile_key=key),
            "With look-ahead": cpu_per_key(redis, typed, 4000, look_ahead=True),
        }
    show(["", "CPU µs a key", "Ratio"], [[name, us, us / plain] for name, us in costs.items()])
