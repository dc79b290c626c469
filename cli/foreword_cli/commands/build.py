import math
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from foreword_cli.modelling import (
    corpus_options,
    model_options,
    output_option,
    protect,
    report,
    settings_from,
)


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
    column: str | None,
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

    sources = [
        source
        for weight, path in (*((1.0, path) for path in corpus), *weighted)
        for source in find_files([path], members=member, column=column, weight=weight)
    ]
    protect([source.path for source in sources], out, holdout)
    selection = Selection(sample, holdout_share if holdout else 0, seed)
    with ExitStack() as stack:
        file = stack.enter_context(replacing(holdout)) if holdout else None

        def hold_out(lines: pl.Series) -> None:
            if file:
                file.write((lines + "\n").str.join().item().encode())

        model = build(sources, out, settings_from(**options), selection, hold_out)
        if file and not file.tell():
            click.echo(f"No line fell to {holdout}; raise --holdout-share.", err=True)
    report(model, out)
