"""Keystroke savings through Redis and gRPC: top-1 / top-3 / savings."""

from benchmarks.common import WORK, quality, run, show, simulate
from foreword_loader.starter import starter_model
from tests.servers import FOREWORD, RedisServer, Server

TYPISTS = ("--typists", 32)


def main(data):
    rows = []
    for name, model in (("Starter", starter_model()), ("Full", data.full_model)):
        with RedisServer() as redis:
            redis.load(model)
            memory = redis.client.info("memory")["used_memory"] / 1e6
            with Server("--redis", redis.url) as server:
                web, mail = (simulate(server.target, *TYPISTS, *f) for f in (data.web, data.mail))
                sloppy = simulate(server.target, *TYPISTS, *data.mail, "--sloppy", 0.05)
        cells = [100 * sloppy["keystroke_savings"], 100 * web["exact_case"]]
        rows.append([name, memory, quality(web), quality(mail), *cells])
    headers = [
        "Model",
        "Redis MB",
        "Web",
        "Mail",
        "Mail savings, 5% slips",
        "Web taps in exact case",
    ]
    show(headers, rows, floatfmt=".1f")

    rows = []
    with RedisServer() as redis, Server("--redis", redis.url) as server:
        for language in ("de_DE", "fi_FI"):
            model, test = WORK / f"{language}.fwd", WORK / f"{language}.test.txt"
            options = ("--language", language, "--holdout", test, "--holdout-share", 0.03)
            run(*FOREWORD, "build", data.corpus(f"{language}.twitter"), "--out", model, *options)
            redis.load(model, language)
            measures = simulate(server.target, *TYPISTS, "--model", language, test)
            rows.append([language, measures["messages"], quality(measures)])
    show(["Language", "Held-out messages", "Top-1 / top-3 / savings"], rows)
