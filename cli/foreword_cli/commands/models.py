import json
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import click

from foreword_cli.settings import redis_setting


def _connect(url: str) -> Any:
    from foreword.redis.address import Address
    from foreword.redis.connection import connect

    return connect(Address.parse(url))


def _named(subcommand: Callable[..., None]) -> Any:
    """The name may be given as `foreword load` takes it, too."""
    option = click.option("--name", "flagged", metavar="NAME", help="The same as NAME.")
    return click.argument("name", required=False)(option(subcommand))


@click.group("models")
def command() -> None:
    """List, roll back or drop the models in Redis."""


@command.command("list")
@redis_setting
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def list_(url: str, as_json: bool) -> None:
    """Show each model's versions, and whether Redis still holds all of each."""
    from tabulate import tabulate

    from foreword.redis.layout import RECORDS, Record, by_name
    from foreword_loader.publishing_versions import Versions

    rows = []
    with _connect(url) as client:
        for name, stored in by_name(client.hgetall(RECORDS)).items():
            record = Record.decode(name, stored)
            states = {"live": record.live, "previous": record.previous, "loading": record.loading}
            rows += [
                {
                    "name": name,
                    "version": edition.version,
                    "state": state,
                    "whole": Versions(client, name).is_whole(edition),
                    "language": edition.language,
                    "order": edition.order,
                    "bytes": edition.size,
                    "loaded": datetime.fromtimestamp(edition.loaded_at, UTC).isoformat(),
                }
                for state, edition in states.items()
                if edition
            ]
    if as_json:
        click.echo(json.dumps(rows, indent=2))
    elif rows:
        click.echo(tabulate(rows, headers="keys", disable_numparse=True))
    else:
        click.echo("No model is published; publish one with `foreword load`.")


@command.command()
@_named
@redis_setting
def rollback(name: str | None, flagged: str | None, url: str) -> None:
    """Make the previous version of NAME (or of "default") live. Doing it again undoes it."""
    from foreword_loader.publishing_versions import Versions

    name = name or flagged or "default"
    with _connect(url) as client:
        live = Versions(client, name).roll_back().live
    click.echo(f"Version {live and live.version} of {name} is now live.")


@command.command()
@_named
@redis_setting
@click.option("--previous", is_flag=True, help="Remove only the version kept for rollback.")
def drop(name: str | None, flagged: str | None, url: str, previous: bool) -> None:
    """Remove the model NAME from Redis, and so from every server."""
    from foreword_loader.publishing_versions import Versions

    if not (name := name or flagged):
        raise click.UsageError("Name the model to drop; see `foreword models list`.")
    with _connect(url) as client:
        dropped = Versions(client, name).drop(only_previous=previous)
    versions = " and ".join(edition.version for edition in dropped)
    click.echo(f"Dropped {versions} of {name}." if dropped else f"{name} had no such version.")
