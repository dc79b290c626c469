"""What a reader needs in order to cite a result, or to get it again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Provenance:
    inputs: list[str]
    options: Mapping[str, object]
    """By their names on the command line, less the dashes. Never a secret."""
    foreword_version: str = field(default_factory=lambda: version("foreword"))
    date: str = field(default_factory=_now)

    def facts(self) -> dict[str, str]:
        """The same for people to read, without the options that are off."""
        options = (
            f"--{name.replace('_', '-')}{'' if each is True else f' {each}'}"
            for name, value in self.options.items()
            for each in (value if isinstance(value, list) else [value])
            if each is not None and each is not False
        )
        return {
            "Inputs": ", ".join(self.inputs),
            "Options": " ".join(options),
            "Foreword": self.foreword_version,
            "Date": self.date,
        }
