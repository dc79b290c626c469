"""Text to fit on, and models that have not seen it."""

from functools import cached_property

from benchmarks.common import SOURCES, WORK, messages, run
from foreword_loader.starter import starter_model
from tests.servers import FOREWORD

REPLIES = 1000


def model_of(lines, name, *options):
    corpus = WORK / name
    model = corpus.with_suffix(".fwd")
    if not model.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        corpus.write_text("\n".join(lines), "utf-8")
        run(*FOREWORD, "build", corpus, *options, "--out", model)
    return model


class SetAside:
    """A third of the English corpus makes the model, and one other line in 600 is set aside."""

    def __init__(self, data):
        self.data = data
        self.typos = [line.split("\t") for line in messages([data.folder / "typos-train.tsv"])]

    @cached_property
    def model(self):
        path = WORK / "third.fwd"
        if not path.exists():
            WORK.mkdir(parents=True, exist_ok=True)
            third = WORK / "third.txt"
            with third.open("wb") as out:
                for corpus in self.data.english:
                    out.writelines(corpus.read_bytes().splitlines(keepends=True)[::3])
            run(*FOREWORD, "build", third, "--min-sources", 1, "--out", path)
        return path

    @property
    def models(self):
        return self.model, starter_model()

    def support_model(self, replies=None):
        """That of the support archive's first replies, or of all but its last ones."""
        rows = messages([self.data.folder / "support-archive.tsv"])[:-REPLIES][:replies]
        return model_of(rows, f"support-{len(rows)}.tsv", "--column", "reply")

    @cached_property
    def replies(self):
        """Those last ones, each after what was asked."""
        rows = messages([self.data.folder / "support-archive.tsv"])[-REPLIES:]
        return [(asked, reply) for _, reply, asked in (row.split("\t") for row in rows)]

    @cached_property
    def lines(self):
        """By source."""
        found = {}
        for source, corpus in zip(SOURCES, self.data.english, strict=True):
            chosen = corpus.read_bytes().splitlines()[1::600]
            found[source] = [line.decode(errors="ignore") for line in chosen]
        return found

    def mixed(self, step):
        """One in so many lines of every source."""
        return [line for lines in self.lines.values() for line in lines[::step]]
