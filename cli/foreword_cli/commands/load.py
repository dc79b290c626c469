from pathlib import Path

import click

from foreword_cli.settings import redis_setting, setting


@click.command("load")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@redis_setting
@setting("--name", default="default", help="What requests call this model.")
@setting("--no-rollback", is_flag=True, help="Do not keep the version that this one replaces.")
def command(file: Path | None, url: str, name: str, no_rollback: bool) -> None:
    """Publish a model file to Redis; with no FILE, the starter model.

    Running servers move to it within seconds.
    """
    from foreword.model.file import ModelFile
    from foreword.redis.address import Address
    from foreword.redis.layout import check_name
    from foreword.redis.session import Session
    from foreword_loader.publishing import publish

    check_name(name)
    address = Address.parse(url)
    model = ModelFile(file) if file else None
    with Session(address) as session:
        if model is None:
            from foreword_loader.starter import starter_model

            model = ModelFile(starter_model())
        edition, loaded, warning = publish(session, model, name, keep_previous=not no_rollback)
    if warning:
        click.echo(f"Warning: {warning}", err=True)
    state = "is now live" if loaded else "was live already"
    click.echo(
        f"Version {edition.version} of {name} ({edition.size / 1e6:,.1f} MB) {state} "
        f"in Redis at {address.node}."
    )
