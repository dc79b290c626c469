import json
import re
from typing import Any

import click

from foreword_cli.connection import connection_options


@click.command("predict")
@click.argument("text")
@connection_options(without_target="predict in this process")
@click.option("--model-file", show_default="the starter model", help="With no --target.")
@click.option("--language", metavar="CODE", help="With no model named, this language's starter.")
@click.option("-n", "--max-suggestions", type=click.IntRange(1, 50), default=3)
@click.option(
    "--also-model",
    "also",
    multiple=True,
    help="Mix in another: a file, a language's code, or with --target a name.",
)
@click.option(
    "--taps", help='JSON, as in a request: [{"keys": [{"text": "a", "probability": 0.9}]}].'
)
@click.option("--phrase", is_flag=True, help="Also offer the next few words.")
@click.option("--max-emoji", type=click.IntRange(0, 10), default=0)
@click.option("--next-keys", is_flag=True, help="Also give the chance of each next character.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole reply as JSON.")
def command(
    text: str,
    connection: dict[str, Any],
    model_file: str | None,
    language: str | None,
    also: tuple[str, ...],
    taps: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Suggest words for TEXT. End it with a space to get the next word."""
    text = text.encode(errors="replace").decode()  # A shell can pass bytes that are not text.
    if language and (model_file or "target" in connection):
        raise click.UsageError(
            "--language chooses a starter, so leave out --model-file and --target."
        )
    if taps:
        from foreword.v1.predictor_pb2 import PredictRequest
        from foreword_service.web.messages import parse

        options["taps"] = parse(PredictRequest, f'{{"taps": {taps}}}'.encode(errors="replace")).taps
    if "target" in connection:
        if model_file:
            raise click.UsageError("Give --target or --model-file, not both.")
        from foreword.client import Client

        with Client(**connection) as client:
            reply = client.suggest(text, also_models=also, **options)
    else:
        if "model" in connection:
            raise click.UsageError("--model names a model of a service; give its --target too.")
        from foreword.engine.request import Options
        from foreword.predictor import Predictor
        from foreword.v1.predictor_pb2 import PredictResponse
        from foreword_loader.starter import has_starter, starter_model
        from foreword_service.answering.replies import fill_response

        is_code = re.compile("[a-z]{2,3}").fullmatch
        others = [starter_model(n) if is_code(n) and has_starter(n) else n for n in also]
        predictor = Predictor.open(model_file or starter_model(language or "en"), also=others)
        reply = PredictResponse(model_version=predictor.file.version)
        fill_response(reply, predictor.bar(text, Options(**options)), options["max_suggestions"])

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
    extras = {
        "Corrections": [
            each.text + " (on space)" * each.apply_on_space for each in reply.corrections
        ],
        "Phrase": [reply.phrase.text] if reply.HasField("phrase") else [],
        "Emoji": [each.text for each in reply.emoji],
        "Next keys": [f"{key.text!r} {key.probability:.2g}" for key in reply.next_keys],
    }
    for name, items in extras.items():
        if items:
            click.echo(f"{name}: {', '.join(items)}")
