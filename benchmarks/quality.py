"""Keystroke savings: top-1 / top-3 / savings."""

import json

from benchmarks.common import WORK, messages, quality, replay_in_process, run, show, simulate, timed
from foreword_loader.starter import starter_model
from tests.servers import FOREWORD, RedisServer, Server

TYPISTS = ("--typists", 32)


def show_english(data):
    """The standard measure goes through Redis and gRPC."""
    rows = []
    for name, model in (("Starter", starter_model()), ("Full", data.full_model)):
        with RedisServer() as redis:
            redis.load(model)
            memory = redis.client.info("memory")["used_memory"] / 1e6
            with Server("--redis", redis.url) as server:
                web, mail = (simulate(server.target, *TYPISTS, *f) for f in (data.web, data.mail))
        variants = (
            replay_in_process(model, messages(data.mail), **habits)["keystroke_savings"]
            for habits in ({"slip_rate": 0.05}, {"attention": 0.5})
        )
        cells = [100 * share for share in (*variants, web["exact_case"])]
        rows.append([name, memory, quality(web), quality(mail), *cells])
    variants = ["Mail savings, 5% slips", "Looking half the time", "Web taps in exact case"]
    show(["Model", "Redis MB", "Web", "Mail", *variants], rows, floatfmt=".1f")


def show_presage(data):
    presage = ("--predictor", "benchmarks.peers:presage", "--in-process", "--json")
    found = json.loads(run(*FOREWORD, "simulate", *data.mail, *presage))
    show(["Stock model", "Mail"], [[each["model"], quality(each)] for each in found])


def show_in_process(data):
    seconds, _ = timed(
        *FOREWORD, "simulate", *data.web, "--in-process", "--model-file", data.full_model
    )
    show(["Replay", "Seconds"], [["Web in process, with the full model", seconds]], floatfmt=".1f")


def show_phrases(data):
    model, texts = data.support_model, messages([data.held_out("support.txt")])
    plain, kinder = (replay_in_process(model, texts, takes_phrases=on) for on in (False, True))
    shares = [plain["keystroke_savings"], kinder["keystroke_savings"], *kinder["phrases"].values()]
    headers = ["Savings on support", "With phrases", "Words with a phrase", "Phrases right"]
    show(headers, [[100 * share for share in shares]], floatfmt=".1f")


def show_two_at_once(data):
    """With the two starters, each named first in turn."""
    german = WORK / "de_DE.some.txt"
    tweets = messages([data.corpus("de_DE.twitter")])
    german.write_text("\n".join(tweets[::50]), "utf-8")

    def savings(files, first, *also):
        models = ["--language", first, *(f"--also-model={code}" for code in also)]
        found = json.loads(run(*FOREWORD, "simulate", *files, *models, "--in-process", "--json"))
        return 100 * found["keystroke_savings"]

    rows = [
        [name, savings(files, own), savings(files, own, other), savings(files, other, own)]
        for name, files, own, other in (
            ("Mail", data.mail, "en", "de"),
            ("German tweets", [german], "de", "en"),
        )
    ]
    show(["Savings", "Its language alone", "Both, it first", "Both, it second"], rows)


def main(data):
    show_english(data)
    show_presage(data)
    show_in_process(data)
    show_phrases(data)
    show_two_at_once(data)
