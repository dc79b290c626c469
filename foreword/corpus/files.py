"""From the paths that a user names to the files and archive members behind them."""

import io
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from foreword.corpus.columns import Columns
from foreword.corpus.paths import files_under, format_suffix, is_hidden
from foreword.errors import ForewordError
from foreword.reading import STDIN, decompressed, name_of, open_bytes

_TAR_SUFFIXES = {".tar", ".tgz", ".txz", ".tbz2"}


@dataclass(frozen=True)
class CorpusFile:
    """A file, a member of a zip, or standard input. A tar, which has no index, counts as one."""

    name: str
    size: int | None
    """Bytes on disk; unknown for a pipe."""
    weight: float
    path: str
    zip_member: str | None = None
    tar_patterns: tuple[str, ...] = ()
    columns: Columns = field(default_factory=Columns)


def find_files(
    paths: Sequence[str],
    *,
    members: Sequence[str] = (),
    column: str | None = None,
    source_column: str | None = None,
    weight: float = 1.0,
) -> list[CorpusFile]:
    """The files behind some paths. The glob patterns `members` choose in folders and archives."""
    columns = Columns(column, source_column)
    files = []
    for path in paths:
        found = list(_files_at(str(path), members))
        if not found:
            raise ForewordError(_nothing_found(str(path), members))
        files += [replace(file, columns=columns, weight=weight) for file in found]
    return files


def open_streams(
    file: CorpusFile, advance: Callable[[int], None] | None
) -> Iterator[tuple[str, io.BufferedReader]]:
    """The name and decompressed bytes of a file, or of each file in a tar."""
    if file.zip_member is not None:
        yield from _zip_stream(file, file.zip_member, advance)
        return
    with open_bytes(file.path, advance) as stream:
        if _is_tar(file.path):
            yield from _tar_streams(file, stream)
        else:
            yield file.name, stream


def _files_at(path: str, patterns: Sequence[str]) -> Iterator[CorpusFile]:
    if path == STDIN:
        yield CorpusFile(name_of(path), None, 1.0, path)
    elif Path(path).is_dir():
        for file in files_under(Path(path)):
            if _is_chosen(file.relative_to(path).as_posix(), patterns):
                yield from _files_in(file, ())
            elif _is_zip(file) or _is_tar(file):
                yield from _files_in(file, patterns)
    else:
        yield from _files_in(Path(path), patterns)


def _files_in(file: Path, patterns: Sequence[str]) -> Iterator[CorpusFile]:
    if not _is_zip(file):
        size = file.stat().st_size
        yield CorpusFile(
            str(file),
            size if file.is_file() else None,
            1.0,
            str(file),
            tar_patterns=tuple(patterns),
        )
        return
    for member in sorted(_open_zip(file).infolist(), key=lambda member: member.filename):
        name = member.filename.replace("\\", "/")  # Some Windows tools write backslashes.
        if not name.endswith("/") and not is_hidden(name) and _is_chosen(name, patterns):
            yield CorpusFile(
                f"{file}/{name}", member.compress_size, 1.0, str(file), member.filename
            )


def _is_chosen(name: str, patterns: Sequence[str]) -> bool:
    """A pattern may match a file or a folder above it, starting at any depth."""
    return not patterns or any(
        fnmatchcase(f"/{name}/", f"*/{pattern.strip('/')}/*") for pattern in patterns
    )


def _nothing_found(path: str, patterns: Sequence[str]) -> str:
    names = [file.name.removeprefix(path).lstrip("/") for file in _files_at(path, ())]
    if not names:
        return f"{path} holds no files"
    examples = ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
    return f"nothing in {path} matches --member {' or '.join(patterns)}; it holds {examples}"


def _is_zip(file: Path) -> bool:
    return file.suffix.lower() == ".zip"


def _is_tar(file: str | Path) -> bool:
    return format_suffix(file) in _TAR_SUFFIXES


def _open_zip(file: Path) -> zipfile.ZipFile:
    status = file.stat()
    try:
        return _cached_zip(file.resolve(), status.st_mtime_ns, status.st_size)
    except zipfile.BadZipFile as error:
        raise ForewordError(f"{file} is damaged or cut short ({error})") from error


@lru_cache(maxsize=2)
def _cached_zip(file: Path, _modified: int, _size: int) -> zipfile.ZipFile:
    """Reading the index again for each member would take quadratic time."""
    return zipfile.ZipFile(file)


def _zip_stream(
    file: CorpusFile, member: str, advance: Callable[[int], None] | None
) -> Iterator[tuple[str, io.BufferedReader]]:
    archive = _open_zip(Path(file.path))
    entry = archive.getinfo(member)
    unpacked = reported = 0

    def advance_in_proportion(count: int) -> None:
        nonlocal unpacked, reported
        unpacked += count
        done = entry.compress_size
        if entry.file_size:
            done = done * unpacked // entry.file_size
        if advance:
            advance(done - reported)
        reported = done

    try:
        packed = archive.open(member)
    except (RuntimeError, zipfile.BadZipFile) as error:  # A password, or Deflate64.
        raise ForewordError(f"{file.name} cannot be read ({error}): unpack it first") from error
    with packed, decompressed(packed, file.name, advance_in_proportion) as stream:
        yield file.name, stream


def _tar_streams(
    file: CorpusFile, stream: io.BufferedReader
) -> Iterator[tuple[str, io.BufferedReader]]:
    found = False
    try:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                wanted = not is_hidden(member.name) and _is_chosen(member.name, file.tar_patterns)
                if wanted and member.isfile() and (packed := archive.extractfile(member)):
                    found = True
                    name = f"{file.name}/{member.name}"
                    with decompressed(packed, name) as contents:
                        yield name, contents
    except tarfile.TarError as error:
        raise ForewordError(f"{file.name} is damaged or cut short ({error})") from error
    if not found:
        raise ForewordError(f"{file.name} holds no files, or none that --member matches")
