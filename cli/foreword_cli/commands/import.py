from pathlib import Path
from typing import Any

import click

from foreword_cli.modelling import model_options, protect, report, settings_from


@click.command("import")
@click.argument("files", nargs=-1, required=True)
@model_options
def command(files: tuple[str, ...], out: Path, **options: Any) -> None:
    """Make a model from an ARPA file, or from n-gram counts.

    Counts come in CSV, TSV or Parquet files, or a folder of them as Spark writes it.
    """
    from foreword_loader.formats import read_model
    from foreword_loader.importing import import_model

    protect(list(files), out)
    settings = settings_from(**options)
    report(import_model(*read_model(files), out, settings), out)
