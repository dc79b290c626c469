"""Which files in a folder or an archive hold data, and what their names say of their format."""

import os
import re
from pathlib import Path, PurePosixPath

_COMPRESSED = {".gz", ".xz", ".bz2", ".zst", ".zstd"}
_SYSTEM_NAMES = {
    "__macosx", "__pycache__", "thumbs.db", "desktop.ini", "$recycle.bin", "icon\r",
    "system volume information", "lost+found",
    # What Spark and Hadoop write beside the parts of a table.
    "_success", "_temporary", "_metadata", "_common_metadata", "_spark_metadata",
}  # fmt: skip
_SYSTEM_PREFIXES = (".", "~$", "_committed_", "_started_")
# What WhatsApp exports beside a chat: contact cards, and media as Android and iOS name them.
_ATTACHMENT = re.compile(
    r"\.vcf$|-wa\d{4}\.\w*$|\d{8}-(photo|video|audio|sticker|gif)-[\d-]+\.\w+$"
)


def is_hidden(member: str) -> bool:
    """Whether a path inside a folder or an archive is a program's by-product, and not data."""
    parts = PurePosixPath(member.lower()).parts
    return bool(_ATTACHMENT.search(member.lower())) or any(
        part != ".." and (part in _SYSTEM_NAMES or part.startswith(_SYSTEM_PREFIXES))
        for part in parts
    )


def files_under(folder: Path) -> list[Path]:
    """The files at any depth that are not hidden, sorted. Links to folders are not followed."""
    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = [name for name in folders if not is_hidden(name)]
        files += [Path(parent, name) for name in names if not is_hidden(name)]
    return sorted(files)


def format_suffix(name: str | Path) -> str:
    """The suffix that tells the format: `.csv` for `A.CSV.gz`."""
    path = PurePosixPath(str(name).lower())
    return (path.with_suffix("") if path.suffix in _COMPRESSED else path).suffix


def _raise(error: OSError) -> None:
    raise error
