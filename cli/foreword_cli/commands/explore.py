import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from foreword_cli.modelling import corpus_options, counting_options, output_option, protect
from foreword_cli.provenance import provenance

_DEFAULT_OUT = "corpus-report.html"


@click.command("explore")
@click.argument("corpus", nargs=-1, required=True)
@output_option("--out", show_default=f"{_DEFAULT_OUT}, unless --json", help="The page to write.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@counting_options
@corpus_options
def command(
    corpus: tuple[str, ...],
    out: Path | None,
    as_json: bool,
    member: tuple[str, ...],
    column: str | None,
    sample: float,
    seed: int,
    scratch: Path | None,
    **options: Any,
) -> None:
    """Report on a corpus: its size, its commonest words and the memory it needs.

    A CORPUS is a file, a folder, an archive, or - for standard input, with a message on each line.
    """
    if out and out.suffix.lower() == ".json":
        raise click.UsageError(f"--out writes HTML; for JSON, use --json > {out}.")
    if not as_json:
        out = out or Path(_DEFAULT_OUT)

    from foreword.corpus import Selection, find_files
    from foreword_loader.exploring.markup import markup_warning
    from foreword_loader.exploring.survey import survey
    from foreword_loader.settings import Settings

    sources = find_files(corpus, members=member, column=column)
    protect([source.path for source in sources], out)
    settings = Settings(scratch=scratch or (out.parent if out else None), **options)
    found = survey(sources, settings, Selection(sample, seed=seed))
    if warning := markup_warning(found.markup_share):
        click.echo(f"Warning: {warning}", err=True)
    made_from = provenance(corpus)
    if out:
        from foreword_loader.exploring.report import write_report

        write_report(out, found, made_from)
        words = f"{found.total.words:,} word{'s' * (found.total.words > 1)}"
        click.echo(f"Wrote {out}: {words}, {found.total.distinct_words:,} distinct.", err=as_json)
    if as_json:
        click.echo(json.dumps(asdict(found) | asdict(made_from), indent=2))
