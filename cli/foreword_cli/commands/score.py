import json
from dataclasses import asdict
from pathlib import Path

import click


@click.command("score")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--model-file", show_default="the starter model")
@click.option("--language", metavar="CODE", help="With no --model-file, this language's starter.")
@click.option("--column", help="The column or JSON field that holds the text.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def command(
    files: tuple[Path, ...],
    model_file: str | None,
    language: str | None,
    column: str | None,
    as_json: bool,
) -> None:
    """Give the perplexity of FILES, and the share of their words that the model lacks."""
    if language and model_file:
        raise click.UsageError("--language chooses a starter, so leave out --model-file.")
    from foreword.predictor import Predictor
    from foreword_loader.starter import starter_model
    from foreword_simulator.messages import read_messages

    text = "\n".join(read_messages(files, column))
    predictor = Predictor.open(model_file or starter_model(language or "en"))
    score = predictor.score(text)
    if not score.words:
        raise click.ClickException("The text has no words to score.")
    unknown = score.unknown / score.words
    if as_json:
        figures = asdict(score) | {"perplexity": score.perplexity, "unknown_share": unknown}
        click.echo(json.dumps(figures | {"model_version": predictor.file.version}, indent=2))
        return
    click.echo(f"Perplexity         {score.perplexity:,.1f} over {score.tokens:,} tokens")
    click.echo(f"Unknown words      {unknown:.2%} of {score.words:,}")
    click.echo(f"log10 probability  {score.log10_probability:,.2f}")
