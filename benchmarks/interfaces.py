"""Each way of asking, and each command, on a small input and a large one."""

import http.client
import json

from benchmarks.common import WORK, messages, show, timed
from benchmarks.speed import mean_ms
from foreword import Client, Predictor
from foreword_loader.starter import starter_model
from tests.servers import FOREWORD, Server


def over_http(url):
    connection = http.client.HTTPConnection(url.removeprefix("http://"))

    def suggest(text):
        connection.request("POST", "/v1/suggest", json.dumps({"text": text}).encode())
        return json.load(connection.getresponse())["suggestions"]

    return suggest


def main(data):
    ways = {
        "Stream": lambda server: Client(server.target).stream().round_trip,
        "Suggest": lambda server: Client(server.target).suggest,
        "HTTP": lambda server: over_http(server.web),
        "Library": lambda _: Predictor.open(data.full_model).suggest,
    }
    short, long = messages(data.mail), [" ".join(messages(data.web))]
    rows = []
    for name, connect in ways.items():
        with Server("--model-file", data.full_model, "--web", "127.0.0.1:0") as server:
            suggest = connect(server)
            rows.append([name, mean_ms(suggest, short), mean_ms(suggest, long)])
    show(["Mean ms a key", "Short messages", "One long text"], rows)

    ten, model, arpa = WORK / "ten.txt", WORK / "ten.fwd", WORK / "export.arpa"
    ten.write_text("\n".join(short[:10]))
    commands = {
        "predict, starter": ("predict", "How are ", "--model-file", starter_model()),
        "predict, full model": ("predict", "How are ", "--model-file", data.full_model),
        "build, ten lines": ("build", ten, "--min-sources", 1, "--out", model),
        "explore, ten lines": ("explore", ten, "--out", WORK / "ten.html"),
        "simulate, ten lines": ("simulate", ten),
        "export, starter": ("export", starter_model(), "--out", arpa),
        "import, that ARPA file": ("import", arpa, "--out", model),
    }
    rows = [[name, *timed(*FOREWORD, *command)] for name, command in commands.items()]
    show(["Command", "Seconds", "Peak MB"], rows, floatfmt=("", ".1f", ".0f"))
