"""What `build`, `import` and `explore` share: their options, and their closing words."""

import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from foreword_loader.modelling.fitting import Model
    from foreword_loader.settings import Settings

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def size(text: str) -> int:
    """Bytes, from the likes of 200MB. Click turns a ValueError into a usage message."""
    from humanfriendly import InvalidSize, parse_size

    try:
        return int(parse_size(text))
    except InvalidSize as error:
        raise ValueError(f"{text!r} is not a size such as 200MB or 1.5GB.") from error


def check_output(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Finds a missing folder before the work and not after it."""
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}.")
    return path


def output_option(name: str, **settings: Any) -> Callable[..., Any]:
    file = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)
    return click.option(name, type=file, callback=check_output, **settings)


def protect(inputs: list[str], *outputs: Path | None) -> None:
    """Refuses to write over an input, or to write two things to one file."""
    taken = {Path(path).resolve() for path in inputs}
    for output in filter(None, outputs):
        if output.resolve() in taken:
            raise click.UsageError(f"{output} is named twice, and would be overwritten.")
        taken.add(output.resolve())
    # So that being stopped cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))


def _together(*options: Callable[..., Any]) -> Callable[..., Any]:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


counting_options = _together(
    click.option("--order", type=click.IntRange(2, 5), default=5, help="The longest n-gram."),
    click.option("--language", default="en", help="A code such as en, de or fi."),
    click.option(
        "--dictionary",
        type=EXISTING_FILE,
        help="A Hunspell .dic, beside its .aff, to tell misspellings by. English has its own.",
    ),
)

model_options = _together(
    output_option("--out", required=True, help="The model file to write."),
    counting_options,
    click.option(
        "--budget",
        type=size,
        default="200MB",
        help="A ceiling on the used_memory of a Redis that holds only this model.",
    ),
    click.option(
        "--smoothing", type=click.Choice(["kneser-ney", "stupid-backoff"]), default="kneser-ney"
    ),
    click.option(
        "--min-count",
        type=click.IntRange(1),
        default=1,
        help="Rarer words become a placeholder, and are never suggested.",
    ),
    click.option("--vocabulary", type=EXISTING_FILE, help="Suggest only the words in this file."),
)

memory_options = _together(
    click.option("--memory", type=size, default="4GB", help="The most to use; at least 1GB."),
    click.option(
        "--scratch",
        type=click.Path(exists=True, file_okay=False, writable=True, path_type=Path),
        show_default="beside --out",
        help="A folder with room for eight times the text.",
    ),
)

corpus_options = _together(
    click.option("--member", multiple=True, metavar="GLOB", help="Choose in archives and folders."),
    click.option("--column", help="The text column of a CSV, JSON Lines or Parquet file."),
    click.option(
        "--sample",
        type=click.FloatRange(0, 1, min_open=True),
        default=1.0,
        help="The share of lines.",
    ),
    click.option("--seed", default=0, help="For choosing lines at random."),
    memory_options,
)


def settings_from(vocabulary: Path | None, **options: Any) -> Settings:
    from foreword_loader.formats.word_lists import read_vocabulary
    from foreword_loader.settings import Settings

    return Settings(vocabulary=read_vocabulary(vocabulary) if vocabulary else None, **options)


def report(model: Model, out: Path) -> None:
    words, *longer = model.description.ngrams
    counts = "".join(f", {count:,} {n}-grams" for n, count in enumerate(longer, 2))
    click.echo(f"Wrote {out}: {words:,} tokens{counts}.")
    click.echo(f"It takes up to {model.redis_bytes / 1e6:.1f} MB of Redis.")
