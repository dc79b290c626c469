"""The `foreword` command. A subcommand's module is imported only when it is called."""

from importlib import import_module
from typing import Any

import click

from foreword.errors import ForewordError

COMMANDS = [
    "build",
    "explore",
    "export",
    "import",
    "load",
    "models",
    "predict",
    "profiles",
    "score",
    "serve",
    "simulate",
]


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"foreword_cli.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ForewordError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # Click ends quietly when the reader of a pipe has left.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="foreword")
def main() -> None:
    """Self-hosted predictive text: build a model, load it, serve it and measure it."""
