import math
from contextlib import ExitStack
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from foreword_cli.modelling import (
    corpus_options,
    model_options,
    output_option,
    protect,
    report,
    settings_from,
)

if TYPE_CHECKING:
    from foreword_loader.building import Trial

_CHARACTERS_TO_TYPE = 10_000  # Enough for savings to within about two points.
_LEFT_OUT = "would add next to nothing to this corpus, and is left out"


@click.command("build")
@click.argument("corpus", nargs=-1)
@model_options
@click.option(
    "--weight",
    "weighted",
    type=(click.FloatRange(1e-6, 1e6), str),
    multiple=True,
    metavar="N CORPUS",
    help="A further corpus, which counts N times as much as the others. Repeatable.",
)
@click.option(
    "--base",
    metavar="starter|none|FILE",
    show_default="the language's starter, if it has one",
    help="The model that the corpus is laid over.",
)
@click.option(
    "--min-sources",
    type=click.IntRange(1, 1000),
    default=3,
    help="What fewer sources hold stays out. Give 1 only for text that is public or your own.",
)
@click.option(
    "--source-column",
    metavar="NAME",
    show_default="runs of 20 lines",
    help="The column that tells sources apart, such as a customer or a conversation.",
)
@corpus_options
@output_option("--holdout", help="Write test messages here, and train on none of them.")
@click.option(
    "--holdout-share",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.01,
    help="The share of lines to hold out.",
)
def command(
    corpus: tuple[str, ...],
    out: Path,
    weighted: tuple[tuple[float, str], ...],
    member: tuple[str, ...],
    base: str | None,
    column: str | None,
    source_column: str | None,
    sample: float,
    holdout: Path | None,
    holdout_share: float,
    seed: int,
    **options: Any,
) -> None:
    """Build a model from text.

    A CORPUS is a file, a folder, an archive, or - for standard input, with a message on each line.
    """
    if not corpus and not weighted:
        raise click.UsageError("Name a CORPUS: a file, a folder, an archive, or -.")

    if any(math.isnan(number) for number in (holdout_share, *(weight for weight, _ in weighted))):
        raise click.UsageError("A weight or a share must be a number.")

    import polars as pl

    from foreword.corpus import Selection, find_files
    from foreword.files import replacing
    from foreword_loader.building import build

    find = partial(find_files, members=member, column=column, source_column=source_column)
    files = [
        file
        for weight, path in (*((1.0, path) for path in corpus), *weighted)
        for file in find([path], weight=weight)
    ]
    base_path = _find_base(base, options["language"], options["smoothing"])
    inputs = [file.path for file in files]
    protect([*inputs, str(base_path)] if base_path else inputs, out, holdout)
    settings = settings_from(base=base_path, **options)
    verdicts: list[str] = []
    selection = Selection(sample, holdout_share if holdout else 0, seed)
    with ExitStack() as stack:
        file = stack.enter_context(replacing(holdout)) if holdout else None

        def hold_out(lines: pl.Series) -> None:
            if file:
                file.write((lines + "\n").str.join().item().encode())

        def test(trial: Trial) -> None:
            verdicts.append(_verdict(trial))

        model = build(files, out, settings, selection, hold_out, test=test)
        if file and not file.tell():
            click.echo(f"No line fell to {holdout}; raise --holdout-share.", err=True)
    report(model, out)
    for verdict in verdicts:
        click.echo(verdict)


def _find_base(name: str | None, language: str, smoothing: str) -> Path | None:
    from foreword_loader.starter import has_starter, starter_model

    if name == "none":
        return None
    if smoothing == "stupid-backoff":
        if name:
            raise click.UsageError("Stupid backoff takes no --base: its scores cannot be mixed.")
        return None
    if name is None and not has_starter(language):
        return None
    return starter_model(language) if name in (None, "starter") else Path(name)


def _verdict(trial: Trial) -> str:
    from foreword_simulator.study import study_messages
    from foreword_simulator.subjects import LocalModel

    lengths = accumulate(map(len, trial.lines))
    lines = trial.lines[: 1 + sum(length < _CHARACTERS_TO_TYPE for length in lengths)]
    savings, base_savings = (
        study_messages(LocalModel(path.name, path, processes=1), lines).measures.keystroke_savings
        for path in (trial.model, trial.base)
    )
    share = f"has a weight of {trial.base_weight:.2f}" if trial.base_weight else _LEFT_OUT
    return (
        f"The base {share}.\nKeystroke savings on {len(lines):,} lines set aside: "
        f"{savings:.1%}, against {base_savings:.1%} for the base alone."
    )
