"""`foreword simulate`: replay messages against a service, or put load on it."""

import json
import math
import signal
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from foreword_cli.connection import connection_options
from foreword_cli.private_server import private_server
from foreword_cli.provenance import provenance
from foreword_simulator.mistakes import USUAL_MISTAKES, Mistake

if TYPE_CHECKING:
    import asyncio

    from foreword.client import Connection, Options
    from foreword.reports.provenance import Provenance
    from foreword_simulator.subjects import Subject

_MESSAGES = click.Path(exists=True, allow_dash=True, path_type=Path)
_MODEL = click.Path(exists=True, dir_okay=False, path_type=Path)
_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)
_TYPIST_OPTIONS = ("sloppy", "touches", "mistakes", "attention", "exclude_passed", "phrase")
_NEED_TARGET = ("model", "compare", "token", "tls", "tls_ca", "learn")
_NEED_SERVICE = ("load", "hold_p99", "learn", "round_trip_ms", "look_ahead")
_OUR_MODELS = ("model_file", "language", "also_model", "in_process")
_NEEDS = {"no_taps": "touches", "mistake": "mistakes", "source_column": "learn"}
# Each option, and those that would be ignored beside it.
_CONFLICTS = {
    "load": ("csv", "report", "learn", "round_trip_ms", *_TYPIST_OPTIONS),
    "hold_p99": ("csv", "report", "learn", "round_trip_ms", *_TYPIST_OPTIONS),
    "in_process": ("target", "typists", "deadline_ms", *_NEED_SERVICE),
    "predictor": _NEED_SERVICE,
    "model_file": ("target",),
    "touches": ("sloppy", "round_trip_ms", "look_ahead"),
    "phrase": ("round_trip_ms", "look_ahead"),
    "mistakes": ("learn",),
    "language": ("target", "model_file"),
}


class _Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail("nan is not a number.", param, ctx)
        return number


def _option(name: str, kind: click.ParamType[Any], text: str, **more: Any) -> Callable[..., Any]:
    return click.option(name, type=kind, help=text, **more)


def _flag(*names: str, text: str) -> Callable[..., Any]:
    return click.option(*names, is_flag=True, help=text)


@click.command("simulate")
@click.argument("files", nargs=-1, type=_MESSAGES)
@_option("--column", click.STRING, "The text column of a table.", metavar="NAME")
@connection_options(without_target="a private server")
@_option("--model-file", _MODEL, "Serve this privately. Repeat to compare.", multiple=True)
@_option("--compare", click.STRING, "Another model of the target's.", multiple=True, metavar="NAME")
@_option("--language", click.STRING, "Measure this language's starter.", metavar="CODE")
@_option("--also-model", click.STRING, "Mix in this model of the target's, or else this model file "
         "or language's starter. Repeatable.", multiple=True, metavar="NAME")  # fmt: skip
@_flag("--in-process", text="Replay model files on every core, with no server and no latency.")
@_option("--predictor", click.STRING, "Measure a function(text, count) that returns words. "
         "Repeat to compare.", multiple=True, metavar="MODULE:FUNCTION")  # fmt: skip
@_flag("--json", "as_json", text="Print JSON instead of a table.")
@_option("--csv", _OUTPUT, "Write a row for each message.")
@_option("--report", _OUTPUT, "Write an HTML report. Also tries 1 to 5 slots, and 10 s of load.")
@_option("--typists", click.IntRange(1, 100_000), "Streams at once.", default=1)
@_option("--slots", click.IntRange(1, 50), "Suggestions in the bar.", default=3)
@_flag("--exclude-passed", text="Never offer a word again once the typist has passed over it.")
@_option("--sloppy", _Number(0, 1), "The chance that a letter hits a neighbouring key.", default=0)
@_option("--touches", _Number(0, 2), "Touch keys with this Gaussian spread, in keys, and send "
         "the taps.", default=0)  # fmt: skip
@_flag("--no-taps", text="With --touches: send only the letters that were hit.")
@_option("--mistakes", _Number(0, 1), "Type straight through with this share of words wrong, and "
         "report word error.", default=0)  # fmt: skip
@_option("--mistake", click.Choice([*map(str, Mistake), "all"]), "A kind for --mistakes. "
         "Repeatable.", multiple=True, show_default="the first seven")  # fmt: skip
@_flag("--phrase", text="Take the phrase too, as one more item in the bar.")
@_option("--attention", _Number(0, 1), "The chance of looking at the bar before a letter.",
         default=1)  # fmt: skip
@_option("--seed", click.INT, "Decides when the typist slips or looks.", default=0)
@_flag("--learn", text="FILES name each message's sender: measure what a profile adds.")
@_option("--source-column", click.STRING, "With --learn: the senders' column.", metavar="NAME")
@_option("--score-last", click.IntRange(1), "With --learn: messages a sender.", default=100)
@_option("--round-trip-ms", _Number(0, 60_000), "Model this network delay, and report the wait.")
@_option("--pace", _Number(0, 1000), "Keys a second. With --load, 0 is back to back.", default=5)
@_flag("--look-ahead", text="Ask for the bars of the likeliest next keys too.")
@_option("--deadline-ms", click.IntRange(1, 10_000), "How long to allow the neural model.")
@_flag("--load", text="Send every character at --pace for --seconds, and report the latency.")
@_option("--hold-p99", _Number(0, 10_000, min_open=True), "Find the highest load that holds "
         "this p99, in ms, starting from --typists.")  # fmt: skip
@_option("--seconds", _Number(0.1, 86_400), "How long each load lasts.", default=10)
def command(files: Sequence[Path], connection: Connection, **flags: Any) -> None:
    """Replay messages, and measure the keys saved and the wait.

    FILES hold a message a line, or are anything else that `build` reads. Without any, some sample
    sentences are used.
    """
    from foreword_simulator.streams import runner

    _check(connection, flags)
    options: Options = {
        "look_ahead": flags["look_ahead"],
        "deadline_ms": flags["deadline_ms"] or 0,
        "max_suggestions": flags["slots"],
    }
    made_from = provenance(files or ["the sample sentences"])
    # By default SIGTERM would skip the clean-up, and leave servers and workers running.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, handler))
    with runner() as loop, closing(_subjects(connection, flags, loop)) as subjects:
        if flags["load"] or flags["hold_p99"]:
            results, text = _load(files, subjects, options, flags)
        else:
            results, text = _replay(files, subjects, options, flags, made_from)
    results = [result | asdict(made_from) for result in results]
    found = results if len(results) > 1 else results[0]
    click.echo(json.dumps(found, indent=2) if flags["as_json"] else text)
    for result in results:
        if result.get("errors"):
            failed = f"{result['errors']:,} requests failed. The first: {result['first_error']}"
            raise click.ClickException(failed)
        if flags["hold_p99"] and not result["typists"]:
            raise click.ClickException(f"{result['model']} held no load.")


def _check(connection: Connection, flags: dict[str, Any]) -> None:
    """Refuses what would be ignored, or would fail only after a long run."""
    context = click.get_current_context()
    given = {
        option.name
        for option in context.command.params
        if context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE
        and context.params[option.name] != option.default
    }
    for name, others in _CONFLICTS.items():
        if name in given and (clash := next((o for o in others if o in given), None)):
            raise click.UsageError(f"{_dashed(clash)} does not go with {_dashed(name)}.")
    for name, needed in _NEEDS.items():
        if name in given and needed not in given:
            raise click.UsageError(f"{_dashed(name)} goes only with {_dashed(needed)}.")
    if given & {"model_file", "in_process", "language"}:
        connection.pop("target", None)  # One from the environment.
    for name in () if "target" in connection else _NEED_TARGET:
        if name in given:
            server = "`foreword serve --redis URL`" if name == "learn" else "a running service"
            raise click.UsageError(f"{_dashed(name)} needs the --target of {server}.")
    if not flags["pace"] and not given & {"load", "hold_p99"}:
        raise click.UsageError("--pace 0 goes only with --load or --hold-p99.")
    _check_outputs([*context.params["files"], *flags["model_file"]], flags["csv"], flags["report"])


def _check_outputs(inputs: Sequence[Path], csv: Path | None, report: Path | None) -> None:
    if csv and report and csv.resolve() == report.resolve():
        raise click.UsageError(f"--csv and --report both name {csv}; give each its own file.")
    for path in filter(None, (csv, report)):
        if not path.parent.is_dir():
            raise click.UsageError(f"There is no folder {path.parent} for {path.name}.")
        if path.exists() and any(path.resolve().is_relative_to(each.resolve()) for each in inputs):
            raise click.UsageError(f"{path} is an input, and would be overwritten.")


def _dashed(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _subjects(
    connection: Connection, flags: dict[str, Any], loop: asyncio.Runner
) -> Generator[Subject]:
    """What to measure, in turn. A private server lasts until the next is asked for."""
    from foreword_simulator.subjects import Function, LocalModel, ServedModel

    if flags["predictor"]:
        sys.path.insert(0, str(Path.cwd()))  # As `python -m` does.
    functions = [Function.named(name) for name in flags["predictor"]]
    if "target" in connection:
        for name in (connection.get("model", "default"), *flags["compare"]):
            yield ServedModel(name, connection | {"model": name}, loop, flags["also_model"])
    elif not functions or any(flags[name] for name in _OUR_MODELS):
        also = {f"also-{n}": _file_or_starter(name) for n, name in enumerate(flags["also_model"])}
        for name, path in _model_files(flags["model_file"], flags["language"] or "en"):
            if flags["in_process"]:
                yield LocalModel(name, path, also=list(also.values()))
            else:
                with private_server(path, also) as target:
                    yield ServedModel(name, {"target": target}, loop, list(also))
    yield from functions


def _file_or_starter(name: str) -> Path:
    from foreword_loader.starter import starter_model

    return Path(name) if Path(name).is_file() or not name.isalpha() else starter_model(name)


def _model_files(paths: Sequence[Path], language: str) -> list[tuple[str, Path]]:
    if not paths:
        from foreword_loader.starter import starter_model

        return [("starter", starter_model(language))]
    distinct = len({path.stem for path in paths}) == len(paths)
    return [(path.stem if distinct else str(path), path) for path in paths]


def _replay(
    files: Sequence[Path],
    subjects: Iterator[Subject],
    options: Options,
    flags: dict[str, Any],
    made_from: Provenance,
) -> tuple[list[dict[str, Any]], str]:
    from foreword_simulator import tables
    from foreword_simulator.habits import Habits
    from foreword_simulator.messages import read_histories, read_messages
    from foreword_simulator.network import Network
    from foreword_simulator.replay import Setup
    from foreword_simulator.study import (
        Study,
        add_curves,
        study_learning,
        study_messages,
        with_layout,
    )
    from foreword_simulator.subjects import ServedModel

    habits = Habits(
        slots=flags["slots"],
        excludes_passed=flags["exclude_passed"],
        slip_rate=flags["sloppy"],
        attention=flags["attention"],
        takes_phrases=flags["phrase"],
        touch_spread=flags["touches"],
        sends_taps=not flags["no_taps"],
        mistake_rate=flags["mistakes"],
        mistakes=[kind for kind in Mistake if {kind, "all"} & {*flags["mistake"]}]
        or USUAL_MISTAKES,
        seed=flags["seed"],
    )
    modelled = flags["round_trip_ms"] is not None or flags["look_ahead"]
    network = Network(flags["round_trip_ms"] or 0, flags["pace"]) if modelled else None
    setup = Setup(flags["typists"], habits, options, network)
    histories = (
        read_histories(files, flags["column"], flags["source_column"]) if flags["learn"] else []
    )
    messages = [] if histories else read_messages(files, flags["column"])

    studies: list[Study] = []
    for subject in subjects:
        if not studies:  # One keyboard for all, so that they meet the same slips.
            setup = with_layout(subject, setup)
        if histories:
            assert isinstance(subject, ServedModel)
            studies.append(study_learning(subject, histories, flags["score_last"], setup))
        else:
            studies.append(study_messages(subject, messages, setup))
        if flags["report"]:
            add_curves(studies[-1], subject)
    for study in studies[1:]:
        study.compare_with(studies[0])

    if flags["csv"]:
        tables.write_csv(flags["csv"], studies)
    if flags["report"]:
        from foreword_simulator.report import write_report

        write_report(flags["report"], studies, made_from)
    table = tables.as_text(tables.measures_table(studies))
    text = "\n".join([*tables.warnings(studies), table, *tables.notes(studies)])
    if word_error := tables.word_error_table(studies):
        text += f"\n\n{tables.as_text(word_error)}"
    return [study.as_json() for study in studies], text


def _load(
    files: Sequence[Path], subjects: Iterator[Subject], options: Options, flags: dict[str, Any]
) -> tuple[list[dict[str, Any]], str]:
    from foreword_simulator.capacity import find_capacity
    from foreword_simulator.load import Load, drive
    from foreword_simulator.messages import read_messages
    from foreword_simulator.subjects import ServedModel
    from foreword_simulator.tables import as_text, load_table

    messages = read_messages(files, flags["column"])
    results, texts = [], []
    for model in subjects:
        assert isinstance(model, ServedModel)
        load = Load(flags["typists"], flags["pace"], flags["seconds"], options | model.options)
        if p99_ms := flags["hold_p99"]:
            search = model.loop.run(find_capacity(model.connection, messages, load, p99_ms))
            results.append({"model": model.name, **search.as_json()})
            texts.append(f"{model.name}\n{as_text(load_table(search.steps))}\n{search.verdict()}")
        else:
            step = model.loop.run(drive(model.connection, messages, load))
            results.append({"model": model.name, **asdict(step)})
            texts.append(f"{model.name}\n{as_text(load_table([step]))}")
    return results, "\n\n".join(texts)
