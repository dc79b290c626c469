"""The starter models: the time to make each, their savings, and a worker's memory."""

import os
import tempfile
import time
from pathlib import Path

from benchmarks.common import WORK, messages, private_mb, replay_in_process, run, show
from foreword.client import Client
from foreword.model.file import ModelFile
from foreword_loader.formats.sphinx import starter_path
from foreword_loader.importing import import_model
from foreword_loader.settings import Settings
from foreword_loader.starter import starter_languages, starter_model
from tests.servers import FOREWORD, Server

USUAL_FIVE, LARGEST_FIVE = ("en", "es", "de", "fr", "pt"), ("fi", "de", "ru", "pl", "ar")


def savings(model, *files):
    return 100 * replay_in_process(model, messages(files))["keystroke_savings"]


def without_a_corpus(data):
    rows = []
    for language, share in (("de_DE", 0.05), ("fi_FI", 0.2)):
        model, test = WORK / f"{language}.over.fwd", WORK / f"{language}.over.txt"
        options = ("--language", language, "--holdout", test, "--holdout-share", share)
        corpus = data.corpus(f"{language}.twitter")
        run(*FOREWORD, "build", corpus, "--out", model, "--min-sources", 1, *options)
        figures = [savings(each, test) for each in (starter_model(language), model)]
        rows.append([language, len(messages([test])), *figures])
    show(["Tweets", "Held out", "Starter", "The other tweets over it"], rows)


def todays_english(data):
    speech = WORK / "speech.fwd"
    WORK.mkdir(parents=True, exist_ok=True)
    import_model([str(starter_path())], speech, Settings())
    rows = [
        [name, savings(model, data.held_out("twitter.txt")), savings(model, *data.mail)]
        for name, model in (("PocketSphinx's model alone", speech), ("Starter", starter_model()))
    ]
    show(["English", "Tweets", "Mail"], rows)


def memory():
    rows = []
    for codes in (USUAL_FIVE, LARGEST_FIVE):
        for code in codes:
            starter_model(code)
        with Server(*(f"--language={code}" for code in codes)) as server:
            for code in codes:
                with Client(server.target, model=code) as client:
                    client.suggest("a qwrtz")  # What is loaded on first use counts too.
            rows.append([" ".join(codes), private_mb(server.process)])
    show(["A worker with", "Private MB"], rows)


def making():
    rows = []
    with tempfile.TemporaryDirectory() as cache:
        for code in starter_languages():
            started = time.perf_counter()
            fresh = os.environ | {"XDG_CACHE_HOME": cache}
            run(*FOREWORD, "predict", "--language", code, "a", env=fresh)
            seconds = time.perf_counter() - started
            (path,) = Path(cache).rglob(f"starter-{code}-*.fwd")
            tokens = ModelFile(path).description.ngrams[0]
            rows.append([code, seconds, tokens, path.stat().st_size / 1e6])
    show(["Starter", "Seconds to a first answer", "Tokens", "MB"], rows, floatfmt=".1f")


def main(data):
    without_a_corpus(data)
    todays_english(data)
    memory()
    making()
