"""Options that can also be set by a `FOREWORD_*` variable."""

from collections.abc import Callable
from typing import Any

import click


def setting(flag: str, *names: str, **more: Any) -> Callable[[Callable[..., None]], Any]:
    variable = "FOREWORD_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, envvar=variable, show_envvar=True, **more)


redis_setting = setting(
    "--redis", "url", metavar="URL", required=True, help="A Redis, or any node of a cluster."
)
