"""Models of a support team's replies, built with defaults."""

from benchmarks.common import WORK, messages, replay_in_process, show, timed
from foreword_loader.starter import starter_model
from tests.servers import FOREWORD

REPLIES = (200, 2000, 20_000)


def main(data):
    tests = messages([data.held_out("support.txt")]), messages(data.mail)

    def savings(model):
        return [100 * replay_in_process(model, texts)["keystroke_savings"] for texts in tests]

    WORK.mkdir(parents=True, exist_ok=True)
    archive = messages([data.folder / "support-archive.tsv"])
    corpus, model = WORK / "replies.tsv", WORK / "replies.fwd"
    rows = [["The starter alone", *savings(starter_model()), None]]
    for replies in REPLIES:
        corpus.write_text("\n".join(archive[: 1 + replies]), encoding="utf-8")
        seconds, _ = timed(*FOREWORD, "build", corpus, "--column", "reply", "--out", model)
        rows.append([f"{replies:,} replies", *savings(model), seconds])
    show(["", "Savings on support", "On mail", "Seconds to build"], rows, floatfmt=".1f")
