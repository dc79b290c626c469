from pathlib import Path

import click

from foreword_cli.modelling import output_option, protect


@click.command("export")
@click.argument("file")
@output_option("--out", required=True, help="The ARPA file to write.")
def command(file: str, out: Path) -> None:
    """Write a model as ARPA, for KenLM and other tools."""
    from foreword.files import replacing
    from foreword.model.file import ModelFile
    from foreword_loader.exporting import to_tables
    from foreword_loader.formats.arpa import write_arpa

    protect([file], out)
    tables = to_tables(ModelFile(file))
    with replacing(out) as arpa:
        write_arpa(tables, arpa)
    click.echo(f"Wrote {out}: {sum(len(ngrams.ids) for ngrams in tables.orders):,} n-grams.")
