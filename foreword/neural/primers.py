"""The typical messages that a neural model reads before every text."""

from importlib.resources import files
from pathlib import Path

from foreword.errors import ForewordError
from foreword.reading import open_text

_MOST_CHARACTERS = 20_000  # Far more than fit in a primer's tokens.


def default_primer(language: str) -> str:
    """An English one would lead a model of another language astray."""
    return (files(__package__) / "primer.txt").read_text("utf-8") if language == "en" else "\n"


def read_primer_file(path: Path) -> str:
    with open_text(path) as file:
        text = file.read(_MOST_CHARACTERS + 1)
    if len(text) > _MOST_CHARACTERS:
        raise ForewordError(f"{path} is too long for a primer; keep ten or twenty short messages.")
    if not text.strip():
        raise ForewordError(f"{path} is empty; a primer has a typical message on each line.")
    return "".join(line.strip() + "\n" for line in text.strip().split("\n"))
