"""The settings of one locust run, from its command line or from the form on its page."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from foreword.client import DEFAULT_TARGET, Client, Connection
from foreword.errors import ForewordError
from foreword_simulator.messages import read_messages


@dataclass(frozen=True)
class RunSettings:
    connection: Connection
    messages_file: str
    column: str | None
    pace: float
    reply_seconds: float
    hold_p99: float
    step_seconds: float

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """A form gives every value as a string."""
        target = (options["host"] or "").strip() or DEFAULT_TARGET
        if target.startswith(("http://", "https://")):
            raise ForewordError(f"Give the host as HOST:PORT, not as a URL such as {target}.")
        connection: Connection = {
            "target": target,
            "model": options["model"].strip(),
            "token": options["token"],
            "tls": options["tls"] in (True, "true"),
            "tls_ca": options["tls_ca"].strip(),
        }
        return cls(
            connection,
            options["messages"].strip(),
            column=options["column"].strip() or None,
            pace=_number(options, "pace", 0.01, 1000),
            reply_seconds=_number(options, "reply_seconds", 0.01, 10),
            hold_p99=_number(options, "hold_p99", 0, 10_000),
            step_seconds=_number(options, "step_seconds", 0.1, 86_400),
        )

    def read_messages(self) -> list[str]:
        paths = [Path(self.messages_file)] if self.messages_file else []
        try:
            return read_messages(paths, self.column)
        except OSError as error:
            raise ForewordError(f"{self.messages_file}: {error.strerror}.") from error

    def check_service(self) -> None:
        """Fails once for a wrong host, token or model, which would otherwise fail every key."""
        with Client(**self.connection) as client:
            if (client.model or "default") not in (model.name for model in client.list_models()):
                client.suggest("")  # The service words the refusal of an unknown model.


def _number(options: Mapping[str, Any], name: str, least: float, most: float) -> float:
    try:
        number = float(options[name])
    except ValueError:
        number = math.nan
    if not least <= number <= most:
        raise ForewordError(f"--{name.replace('_', '-')} takes a number from {least} to {most:,}.")
    return number
