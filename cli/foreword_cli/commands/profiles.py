import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

import click

from foreword_cli.settings import redis_setting

if TYPE_CHECKING:
    from foreword.redis.profiles import ProfileStore

_SUBJECTS_SHOWN = 10


def _run[Result](url: str, job: Callable[[ProfileStore], Awaitable[Result]]) -> Result:
    from foreword.redis.address import Address
    from foreword.redis.connection import FAILURES, connect_async, explain
    from foreword.redis.profiles import ProfileStore

    address = Address.parse(url)

    async def run() -> Result:
        async with connect_async(address, timeout=20) as client:
            return await job(ProfileStore(client))

    try:
        return asyncio.run(run())
    except FAILURES as error:
        raise explain(error, address) from None


@click.group("profiles")
def command() -> None:
    """Count or purge the profiles in Redis. Nobody can read one without its key."""


@command.command()
@redis_setting
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every subject.")
def count(url: str, as_json: bool) -> None:
    """Show how many profiles there are, and the JWT subjects that have the most."""
    total, by_subject = _run(url, lambda store: store.register.count())
    if as_json:
        click.echo(json.dumps({"profiles": total, "subjects": by_subject}, indent=2))
        return
    click.echo(f"Profiles: {total:,}")
    for subject, owned in Counter(by_subject).most_common(_SUBJECTS_SHOWN):
        click.echo(f"{owned:>9,}  {subject!r}")


@command.command()
@redis_setting
@click.option("--subject", metavar="SUB", help="Remove those that this JWT subject made.")
@click.option("--expired", is_flag=True, help="Remove the expired, as a running server does.")
@click.option("--all", "everything", is_flag=True, help="Remove every profile.")
@click.option("--yes", is_flag=True, help="With --all, do not ask first.")
def purge(url: str, subject: str | None, expired: bool, everything: bool, yes: bool) -> None:
    """Remove profiles, for good."""
    if (subject is not None) + expired + everything != 1:
        raise click.UsageError("Give one of --subject, --expired and --all.")
    if everything and not yes:
        click.confirm("Remove every profile?", abort=True)

    async def remove(store: ProfileStore) -> int:
        if expired:
            return await store.sweep()
        names = {name async for name in store.register.names(subject)}
        for name in names:
            await store.remove(name)
        return len(names)

    click.echo(f"Profiles removed: {_run(url, remove):,}")
