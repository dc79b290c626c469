"""The data, the models built from it, and ways to measure that several benchmarks share."""

import json
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
from tabulate import tabulate

from foreword.model.file import ModelFile, write_model
from foreword.reading import open_bytes, read_lines
from foreword_simulator.habits import Habits
from foreword_simulator.load import drive
from foreword_simulator.replay import Setup
from foreword_simulator.streams import runner
from foreword_simulator.study import study_messages
from foreword_simulator.subjects import LocalModel
from tests.servers import FOREWORD

WORK = Path(__file__).parents[1] / ".tools" / "bench"
SMOL = "HuggingFaceTB/SmolLM2-135M"
SOURCES = ("blogs", "news", "twitter")


@dataclass(frozen=True)
class Data:
    """The folder that docs/benchmarks.md describes."""

    folder: Path

    def held_out(self, name):
        return self.folder / "heldout" / name

    @property
    def web(self):
        return [self.held_out(f"{source}.txt") for source in SOURCES]

    @property
    def mail(self):
        return [self.held_out("mobile-email.txt")]

    def corpus(self, name):
        """An uncompressed copy of one of the SwiftKey files."""
        path = WORK / f"{name}.txt"
        if not path.exists():
            WORK.mkdir(parents=True, exist_ok=True)
            with open_bytes(next((self.folder / "swiftkey").glob(f"{name}.txt*"))) as packed:
                path.write_bytes(packed.read())
        return path

    @property
    def english(self):
        return [self.corpus(f"en_US.{source}") for source in SOURCES]

    @property
    def full_model(self):
        path = WORK / "full.fwd"
        if not path.exists():
            run(*FOREWORD, "build", *self.english, "--min-sources", 1, "--out", path)
        return path

    @property
    def support_model(self):
        path = WORK / "support.fwd"
        if not path.exists():
            archive = self.folder / "support-archive.tsv"
            run(*FOREWORD, "build", archive, "--column", "reply", "--out", path)
        return path


def twin_of(path):
    """Another version of the same size."""
    file, twin = ModelFile(path), WORK / "twin.fwd"
    WORK.mkdir(parents=True, exist_ok=True)
    write_model(twin, file.header, file.pages(0, file.page_count - 1))
    return twin


def messages(paths):
    return [line for path in paths for line in read_lines(path) if line.strip()]


def run(*command, **options):
    command = list(map(str, command))
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def timed(*command, **options):
    """Seconds, and peak resident MB summed over the command's processes."""
    options.setdefault("stdout", subprocess.DEVNULL)
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stderr=subprocess.DEVNULL, **options)
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        except psutil.NoSuchProcess:
            pass
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - started, peak / 1e6


def simulate(target, *arguments):
    return json.loads(run(*FOREWORD, "simulate", "--json", "--target", target, *arguments))


def apply(target, texts, load):
    with runner() as loop:
        return loop.run(drive({"target": target}, texts, load))


def quality(measures):
    return " / ".join(
        f"{100 * measures[name]:.1f}" for name in ("top1", "top3", "keystroke_savings")
    )


def replay_in_process(model, texts, policy=None, processes=None, **habits):
    """The simulator's figures without the stream, which changes no answer and takes most time."""
    subject = LocalModel(str(model), model, policy, processes)
    return study_messages(subject, texts, Setup(habits=Habits(**habits))).as_json()


def cpu_seconds(*processes):
    return sum(sum(psutil.Process(process.pid).cpu_times()[:2]) for process in processes)


def private_mb(process):
    """What it has written to: not its libraries' code, which processes share."""
    return sum(part.anonymous for part in psutil.Process(process.pid).memory_maps()) / 1e6


def show(headers, rows, **options):
    print(
        tabulate(rows, headers, "github", **{"floatfmt": ".2f"} | options), end="\n\n", flush=True
    )
