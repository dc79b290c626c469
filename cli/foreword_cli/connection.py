"""The options of every command that calls a service."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from foreword_cli.settings import setting


def connection_options(
    without_target: str = "127.0.0.1:50051",
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds the options, and passes those that are set as `connection`, for `Client(**connection)`.

    `without_target` tells the help what the command does when it is given no target.
    """
    options: dict[str, dict[str, Any]] = {
        "target": {"metavar": "HOST:PORT", "show_default": without_target, "help": "The service."},
        "token": {"help": "A bearer token, if the service asks for one."},
        "tls": {"is_flag": True, "help": "Connect with TLS."},
        "tls_ca": {
            "type": click.Path(exists=True, dir_okay=False, path_type=Path),
            "help": "Connect with TLS, trusting the authorities in this PEM file.",
        },
        "model": {"metavar": "NAME", "help": "A published model other than the default one."},
    }

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def gather(**arguments: Any) -> None:
            # Before gRPC loads. It would log each failed handshake above the one line of the error.
            os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
            connection = {name: value for name in options if (value := arguments.pop(name))}
            command(connection=connection, **arguments)

        decorated: Callable[..., None] = gather
        for name, settings in reversed(options.items()):
            decorated = setting("--" + name.replace("_", "-"), **settings)(decorated)
        return decorated

    return decorate
