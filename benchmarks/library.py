"""`Predictor.suggest` with the full model and cold caches, and two languages beside one.

With BASELINE and BASELINE_MODEL set as for `speed`, that checkout takes turns with ours.
"""

import os
import sys
import time
from pathlib import Path

from benchmarks.common import messages, run, show
from foreword import Predictor
from foreword_loader.starter import starter_model

KEYS, TURNS = 40_000, 2
# Another checkout runs this too, so it uses nothing but what every release has.
PROGRAM = f"""
import sys, time
from foreword import Predictor
predictor, texts = Predictor.open(sys.argv[1]), sys.stdin.read().split("\\n")
keys = [text[:end] for text in texts for end in range(len(text))][:{KEYS}]
started = time.process_time()
for text in keys:
    predictor.suggest(text)
print(1e6 * (time.process_time() - started) / len(keys))
"""


def microseconds(predictor, texts):
    keys = [text[:end] for text in texts for end in range(len(text))][:KEYS]
    started = time.process_time()
    for text in keys:
        predictor.bar(text)
    return 1e6 * (time.process_time() - started) / len(keys)


def main(data):
    checkouts = {"Ours": (sys.executable, data.full_model)}
    if baseline := os.environ.get("BASELINE"):
        checkouts["Baseline"] = Path(baseline).with_name("python"), os.environ["BASELINE_MODEL"]
    inputs = ["\n".join(messages(paths)).encode() for paths in (data.mail, data.web)]
    totals = {name: [0.0] * len(inputs) for name in checkouts}
    for _ in range(TURNS):
        for at, texts in enumerate(inputs):
            for name, (python, model) in checkouts.items():
                totals[name][at] += (
                    float(run(python, "-I", "-c", PROGRAM, model, input=texts)) / TURNS
                )
    show(["CPU µs a key", "Mail", "Web"], [[name, *row] for name, row in totals.items()])

    row = [
        microseconds(Predictor.open(starter_model(), also=also), messages(data.mail))
        for also in ([], [starter_model("de")])
    ]
    show(["CPU µs a whole reply", "English starter", "With the German"], [["Mail", *row]])
