from importlib import import_module
from pathlib import Path

import click

from benchmarks.common import Data

USUAL = [
    "speed",
    "quality",
    "typos",
    "next_keys",
    "build",
    "own_text",
    "starters",
    "library",
    "load",
    "estimator",
    "phones",
    "interfaces",
]
SLOW = ["fit", "neural", "grid", "soak"]


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(USUAL + SLOW))
def main(data, names):
    """Run the named benchmarks on DATA, or all but fit, neural, grid and soak."""
    for name in names or USUAL:
        module = import_module(f"benchmarks.{name}")
        click.echo(f"## {module.__doc__.splitlines()[0]}\n")
        module.main(Data(data))


if __name__ == "__main__":
    main()
