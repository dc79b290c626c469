"""The starter model: PocketSphinx's English trigram, imported once into the user's cache."""

import sys
from pathlib import Path

from platformdirs import user_cache_path

from foreword.errors import ForewordError
from foreword.language import get_language
from foreword.model.file import FORMAT

_REVISION = 1  # Raise it when the same source would import differently.


def has_starter(code: str) -> bool:
    return get_language(code).code == "en"


def starter_model(code: str = "en") -> Path:
    """The file of a language's starter, which is made if this is its first use."""
    if not has_starter(code):
        raise ForewordError(f"There is no starter model for {code}.")
    path = user_cache_path("foreword") / f"starter-{FORMAT}.{_REVISION}.fwd"
    if not path.exists():
        _import(path)
    return path


def _import(path: Path) -> None:
    from filelock import FileLock

    from foreword_loader.formats.sphinx import read_sphinx, starter_path
    from foreword_loader.importing import import_model
    from foreword_loader.settings import Settings

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            print(f"Preparing the starter model, once, as {path}", file=sys.stderr)
            # It is all in lower case, and most of its words that no dictionary has are names.
            tables = read_sphinx(starter_path())
            import_model(tables, "probabilities", path, Settings(), unlisted_are_names=True)
