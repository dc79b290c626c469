import json
from typing import Any

import click

from foreword_cli.connection import connection_options


@click.command("predict")
@click.argument("text")
@connection_options(without_target="predict in this process")
@click.option("--model-file", show_default="the starter model", help="With no --target.")
@click.option("--language", metavar="CODE", help="With no model named, this language's starter.")
@click.option("-n", "--max-suggestions", type=click.IntRange(1, 50), default=3)
@click.option("--json", "as_json", is_flag=True, help="Print the whole reply as JSON.")
def command(
    text: str,
    connection: dict[str, Any],
    model_file: str | None,
    language: str | None,
    max_suggestions: int,
    as_json: bool,
) -> None:
    """Suggest words for TEXT. End it with a space to get the next word."""
    text = text.encode(errors="replace").decode()  # A shell can pass bytes that are not text.
    if language and (model_file or "target" in connection):
        raise click.UsageError(
            "--language chooses a starter, so leave out --model-file and --target."
        )
    if "target" in connection:
        if model_file:
            raise click.UsageError("Give --target or --model-file, not both.")
        from foreword.client import Client

        with Client(**connection) as client:
            reply = client.suggest(text, max_suggestions=max_suggestions)
    else:
        if "model" in connection:
            raise click.UsageError("--model names a model of a service; give its --target too.")
        from foreword.predictor import Predictor
        from foreword.ranking.types import Options
        from foreword.v1.predictor_pb2 import PredictResponse
        from foreword_loader.starter import starter_model
        from foreword_service.answering.replies import fill

        predictor = Predictor.open(model_file or starter_model(language or "en"))
        reply = PredictResponse(model_version=predictor.file.version)
        fill(reply, predictor.bar(text, Options(max_suggestions)))

    if as_json:
        from google.protobuf.json_format import MessageToDict

        fields = MessageToDict(
            reply, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
        )
        click.echo(json.dumps(fields, indent=2, ensure_ascii=False))
        return
    if reply.degraded:
        click.echo("Degraded: the service could not use all of its model.", err=True)
    width = max((len(suggestion.text) for suggestion in reply.suggestions), default=0)
    for suggestion in reply.suggestions:
        click.echo(f"{suggestion.text:{width}}  {suggestion.probability:.3g}")
