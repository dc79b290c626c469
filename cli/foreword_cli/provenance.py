"""The running command's own record of its inputs and options."""

from collections.abc import Iterable
from pathlib import Path

import click

from foreword.reports.provenance import Provenance

# A secret, and what decides only where the results go.
_LEFT_OUT = ("token", "out", "csv", "report", "as_json", "scratch")


def provenance(inputs: Iterable[object]) -> Provenance:
    context = click.get_current_context()
    options = {
        option.name: _plain(context.params[option.name])
        for option in context.command.params
        if isinstance(option, click.Option) and option.name and option.name not in _LEFT_OUT
    }
    return Provenance(list(map(str, inputs)), options)


def _plain(value: object) -> object:
    """A value that JSON can hold."""
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return str(value) if isinstance(value, Path) else value
