from pathlib import Path

import click

from foreword_cli.modelling import output_option, protect

_FORMAT_OF_SUFFIX = {".combined": "combined", ".tsv": "keyman"}


@click.command("export")
@click.argument("file")
@output_option("--out", required=True, help="The file to write.")
@click.option(
    "--format",
    "chosen",
    type=click.Choice(["arpa", "combined", "keyman"]),
    show_default="combined for .combined, keyman for .tsv, else arpa",
)
def command(file: str, out: Path, chosen: str | None) -> None:
    """Write a model for other tools.

    ARPA is for KenLM and its like. The others are word lists for keyboards that work offline:
    combined for HeliBoard, FUTO and Android's own, and keyman for Keyman.
    """
    from foreword.files import replacing
    from foreword.model.file import ModelFile
    from foreword_loader.exporting import to_tables
    from foreword_loader.formats.arpa import write_arpa
    from foreword_loader.formats.combined import write_combined
    from foreword_loader.formats.word_lists import write_keyman
    from foreword_loader.keyboard_lists import word_entries

    protect([file], out)
    model = ModelFile(file)
    chosen = chosen or _FORMAT_OF_SUFFIX.get(out.suffix.lower(), "arpa")
    with replacing(out) as output:
        if chosen == "arpa":
            write_arpa(tables := to_tables(model), output)
            written = f"{sum(len(ngrams.ids) for ngrams in tables.orders):,} n-grams"
        else:
            entries = list(word_entries(model))
            if chosen == "keyman":
                write_keyman(entries, output)
            else:
                write_combined(entries, model.description.language, output)
            written = f"{sum(not entry.is_offensive for entry in entries):,} words"
    click.echo(f"Wrote {out}: {written}.")
