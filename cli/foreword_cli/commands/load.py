from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from foreword_cli.settings import redis_setting, setting

if TYPE_CHECKING:
    from foreword.model.file import ModelFile
    from foreword_loader.publishing_versions import Versions


@click.command("load")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@redis_setting
@setting("--name", default="default", help="What requests call this model.")
@click.option("--language", metavar="CODE", help="With no FILE, load this language's starter.")
@setting("--no-rollback", is_flag=True, help="Do not keep the version that this one replaces.")
@click.option("--force", is_flag=True, help="Replace a model of another language.")
def command(
    file: Path | None, url: str, name: str, language: str | None, no_rollback: bool, force: bool
) -> None:
    """Publish a model file to Redis; with no FILE, the starter model.

    Running servers move to it within seconds.
    """
    from foreword.model.file import ModelFile
    from foreword.redis.address import Address
    from foreword.redis.connection import connect
    from foreword.redis.layout import check_name
    from foreword_loader.publishing import publish
    from foreword_loader.publishing_versions import Versions

    if file and language:
        raise click.UsageError("Give FILE or --language, not both: a model knows its language.")
    check_name(name)
    address = Address.parse(url)
    model = ModelFile(file) if file else None
    with connect(address) as client:
        if model is None:
            from foreword_loader.starter import starter_model

            model = ModelFile(starter_model(language or "en"))
        if table := _beside_the_live_one(Versions(client, name), model):
            click.echo(table)
        edition, loaded, warning = publish(client, model, name, not no_rollback, force)
    if warning:
        click.echo(f"Warning: {warning}", err=True)
    state = "is now live" if loaded else "was live already"
    click.echo(
        f"Version {edition.version} of {name} ({edition.size / 1e6:,.1f} MB) {state} "
        f"in Redis at {address}."
    )


def _beside_the_live_one(versions: Versions, model: ModelFile) -> str:
    from humanfriendly import format_size
    from tabulate import tabulate

    from foreword.errors import DamagedModelError
    from foreword.model.header import Description, decode_description

    def row(
        label: str, version: str, language: str, size: int, about: Description | None
    ) -> list[str]:
        words = about and about.corpus_words
        return [
            label,
            version,
            language,
            f"{words:,}" if words else "unknown",
            format_size(size),
        ]

    live, about = versions.read().live, None
    if not live or live.version == model.version:
        return ""
    with suppress(DamagedModelError):
        about = decode_description(versions.header(live))
    new = model.description
    rows = [
        row("Live", live.version, live.language, live.size, about),
        row("New", model.version, new.language, model.path.stat().st_size, new),
    ]
    headers = ["", "Version", "Language", "Words of corpus", "Size"]
    return tabulate(rows, headers, disable_numparse=True, colalign=["left"] * 3 + ["right"] * 2)
