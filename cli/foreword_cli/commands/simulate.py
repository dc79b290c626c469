"""`foreword simulate`: replay messages against a service, or put load on it."""

import json
import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from foreword_cli.connection import connection_options
from foreword_cli.private_server import private_server

if TYPE_CHECKING:
    from foreword.client import Connection, Options

_INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)
_REPLAY_ONLY = ("csv", "report", "sloppy", "exclude_passed", "learn", "round_trip_ms")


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
@click.argument("files", nargs=-1, type=_INPUT)
@connection_options(without_target="a private server")
@_option("--model-file", _INPUT, "Serve this privately. Repeat to compare.", multiple=True)
@_option("--compare", click.STRING, "Another model of the target's.", multiple=True, metavar="NAME")
@_flag("--json", "as_json", text="Print JSON instead of a table.")
@_option("--csv", _OUTPUT, "Write a row for each message.")
@_option("--report", _OUTPUT, "Write an HTML report. Also tries 1 to 5 slots, and 10 s of load.")
@_option("--typists", click.IntRange(1, 100_000), "Streams at once.", default=1)
@_option("--slots", click.IntRange(1, 50), "Suggestions in the bar.", default=3)
@_flag("--exclude-passed", text="Never offer a word again once the typist has passed over it.")
@_option("--sloppy", _Number(0, 1), "The chance that a letter hits a neighbouring key.", default=0)
@_option("--seed", click.INT, "Decides which letters slip.", default=0)
@_flag("--learn", text="FILES hold sender<TAB>message: measure what a profile adds.")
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

    FILES hold a message a line. Without any, some sample sentences are used.
    """
    loading = flags["load"] or flags["hold_p99"] is not None
    _check(connection, loading, flags)
    options: Options = {
        "look_ahead": flags["look_ahead"],
        "deadline_ms": flags["deadline_ms"] or 0,
        "max_suggestions": flags["slots"],
    }
    with closing(_models(connection, flags["model_file"], flags["compare"])) as models:
        results, text = (_load if loading else _replay)(files, models, options, flags)
    found = results if len(results) > 1 else results[0]
    click.echo(json.dumps(found, indent=2) if flags["as_json"] else text)
    for result in results:
        if result.get("errors"):
            failed = f"{result['errors']:,} requests failed. The first: {result['first_error']}"
            raise click.ClickException(failed)


def _check(connection: Connection, loading: bool, flags: dict[str, Any]) -> None:
    """Refuses what would be ignored, or would fail only after a long run."""
    context = click.get_current_context()
    if flags["model_file"] and "target" in connection:
        if context.get_parameter_source("target") is not ParameterSource.ENVIRONMENT:
            raise click.UsageError("--model-file starts a private server, so leave out --target.")
        del connection["target"]
    if "target" not in connection:
        for name in ("model", "compare", "token", "tls", "tls_ca", "learn"):
            if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
                server = "`foreword serve --redis URL`" if name == "learn" else "a running service"
                raise click.UsageError(f"{_dashed(name)} needs the --target of {server}.")
    for name in _REPLAY_ONLY if loading else ():
        if flags[name]:
            raise click.UsageError(f"{_dashed(name)} does not go with --load or --hold-p99.")
    if not flags["pace"] and not loading:
        raise click.UsageError("--pace 0 goes only with --load or --hold-p99.")
    for path in filter(None, (flags["csv"], flags["report"])):
        if not path.parent.is_dir():
            raise click.UsageError(f"There is no folder {path.parent} for {path.name}.")
        if path.resolve() in map(Path.resolve, (*context.params["files"], *flags["model_file"])):
            raise click.UsageError(f"{path} is an input, and would be overwritten.")


def _dashed(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _models(
    connection: Connection, model_files: Sequence[Path], others: Sequence[str]
) -> Generator[tuple[str, Connection]]:
    """Each model's name and connection. A private server lasts until the next is asked for."""
    if "target" in connection:
        for name in (connection.get("model", "default"), *others):
            yield name, connection | {"model": name}
    elif model_files:
        distinct = len({file.stem for file in model_files}) == len(model_files)
        for file in model_files:
            with private_server(file) as target:
                yield file.stem if distinct else str(file), {"target": target}
    else:
        with private_server(None) as target:
            yield "starter", {"target": target}


def _replay(
    files: Sequence[Path],
    models: Iterator[tuple[str, Connection]],
    options: Options,
    flags: dict[str, Any],
) -> tuple[list[dict[str, Any]], str]:
    from foreword_simulator import study, tables
    from foreword_simulator.messages import read_histories, read_messages
    from foreword_simulator.network import Network
    from foreword_simulator.replay import Setup
    from foreword_simulator.streams import runner
    from foreword_simulator.typist import Habits

    habits = Habits(flags["slots"], flags["exclude_passed"], flags["sloppy"], flags["seed"])
    modelled = flags["round_trip_ms"] is not None or flags["look_ahead"]
    network = Network(flags["round_trip_ms"] or 0, flags["pace"]) if modelled else None
    setup = Setup(flags["typists"], habits, options, network)
    histories = read_histories(files) if flags["learn"] else []
    messages = [] if histories else read_messages(files)

    async def examine(name: str, connection: Connection) -> study.Study:
        found = await (
            study.study_learning(name, connection, histories, flags["score_last"], setup)
            if histories
            else study.study_messages(name, connection, messages, setup)
        )
        if flags["report"]:
            await study.add_curves(found, connection)
        return found

    with runner() as loop:
        studies = [loop.run(examine(*model)) for model in models]
    if flags["csv"]:
        tables.write_csv(flags["csv"], studies)
    if flags["report"]:
        from foreword_simulator.report import write_report

        write_report(flags["report"], studies)
    text = "\n".join([tables.as_text(tables.measures_table(studies)), *tables.notes(studies)])
    return [found.as_json() for found in studies], text


def _load(
    files: Sequence[Path],
    models: Iterator[tuple[str, Connection]],
    options: Options,
    flags: dict[str, Any],
) -> tuple[list[dict[str, Any]], str]:
    from foreword_simulator.capacity import find_capacity
    from foreword_simulator.load import Load, drive
    from foreword_simulator.messages import read_messages
    from foreword_simulator.streams import runner
    from foreword_simulator.tables import as_text, load_table

    messages = read_messages(files)
    load = Load(flags["typists"], flags["pace"], flags["seconds"], options)
    results, texts = [], []
    with runner() as loop:
        for name, connection in models:
            if flags["hold_p99"]:
                search = loop.run(find_capacity(connection, messages, load, flags["hold_p99"]))
                results.append({"model": name, **search.as_json()})
                texts.append(f"{name}\n{as_text(load_table(search.steps))}\n{search.verdict()}")
            else:
                step = loop.run(drive(connection, messages, load))
                results.append({"model": name, **asdict(step)})
                texts.append(f"{name}\n{as_text(load_table([step]))}")
    return results, "\n\n".join(texts)
