"""Starter models, which need no corpus. Each is made on first use, into the user's cache."""

import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from platformdirs import user_cache_path
from xxhash import xxh3_64

from foreword.errors import ForewordError
from foreword.language import Language, get_language, language_codes
from foreword.model.file import FORMAT


def has_starter(code: str) -> bool:
    """A frequency list is full of swearing, so a starter needs a block list."""
    return get_language(code).has_block_list


def starter_languages() -> list[str]:
    return list(filter(has_starter, language_codes()))


def starter_model(code: str = "en") -> Path:
    """The file of a language's starter, which is made if this is its first use."""
    if not has_starter(code):
        raise ForewordError(
            f"There is no starter model for {code}; make a model with `foreword build`, "
            f"or choose from {', '.join(starter_languages())}."
        )
    language = get_language(code)
    name = f"starter-{language.code}-{FORMAT}-{_recipe(language)}.fwd"
    path = user_cache_path("foreword") / name
    if not path.exists():
        _prepare(language, path)
    return path


def _recipe(language: Language) -> str:
    """A digest of the code and data that make a starter, so that a stale copy is never used."""
    loader, languages = files("foreword_loader"), files("foreword") / "languages"
    sources = [*(loader / "starter").iterdir(), *(loader / "words").iterdir()]
    sources += (languages / f"{code}.toml" for code in {language.code, "en"})
    digest = xxh3_64()
    for source in sorted(sources, key=str):
        if source.name.endswith((".py", ".toml")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:8]


def _prepare(language: Language, path: Path) -> None:
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if path.exists():
            return
        print(f"Preparing the starter model, once, as {path}", file=sys.stderr)
        # In a process of its own, so that a server is not left holding the dictionaries' memory.
        command = [sys.executable, "-P", "-m", __name__, language.code, str(path)]
        made = subprocess.run(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        if made.returncode:
            reason = made.stderr.strip().rpartition("\n")[2] or "it may have run out of memory."
            raise ForewordError(f"The starter model could not be made: {reason}")
