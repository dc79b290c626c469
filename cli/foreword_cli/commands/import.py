from pathlib import Path
from typing import Any

import click

from foreword_cli.modelling import memory_options, model_options, protect, report, settings_from


@click.command("import")
@click.argument("files", nargs=-1, required=True)
@model_options
@memory_options
def command(files: tuple[str, ...], out: Path, **options: Any) -> None:
    """Make a model from an ARPA file, n-gram counts or a keyboard's word list.

    Counts come in CSV, TSV or Parquet files, or a folder of them as Spark writes it. A word list
    is Keyman's .tsv or Android's .combined.
    """
    from foreword_loader.importing import import_model

    protect(list(files), out)
    settings = settings_from(**options)
    report(import_model(files, out, settings), out)
