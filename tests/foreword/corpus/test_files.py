import gzip
import tarfile
import zipfile

import pytest

from foreword.corpus import find_files, read_messages
from foreword.errors import ForewordError

FILES = {
    "final/en_US/news.txt": "news",
    "final/en_US/blogs.txt": "blogs",
    "final/de_DE/blogs.txt": "Blogs auf Deutsch",
    "final/.DS_Store": "hidden",
    "final/Thumbs.db": "system",
    "__MACOSX/final/._news.txt": "system",
    ".git/config": "hidden",
}


@pytest.fixture(params=["folder", "zip", "tar.gz"])
def corpus(request, tmp_path):
    folder, archive = tmp_path / "corpus", tmp_path / f"corpus.{request.param}"
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    if request.param == "folder":
        return str(folder)
    if request.param == "zip":
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
            file.mkdir("final")
            for name in FILES:
                file.write(folder / name, name)
    else:
        with tarfile.open(archive, "w:gz") as file:
            file.add(folder, ".")
    return str(archive)


def lines_in(path, **options):
    sources = find_files([str(path)], **options)
    return [line for source in sources for block in read_messages(source) for line in block["line"]]


def test_files_come_sorted_without_the_hidden_ones(corpus):
    assert lines_in(corpus) == ["Blogs auf Deutsch", "blogs", "news"]


@pytest.mark.parametrize("pattern", ["final/en_US/*.txt", "*en_US*", "en_US", "en_US/"])
def test_a_pattern_chooses_members(corpus, pattern):
    assert lines_in(corpus, members=[pattern]) == ["blogs", "news"]


def test_a_pattern_ignores_the_folders_above_the_corpus(corpus):
    with pytest.raises(ForewordError, match="--member"):
        lines_in(corpus, members=["corpus"])


def test_progress_adds_up_to_the_size_on_disk(corpus):
    for source in find_files([corpus], weight=3):
        steps = []
        list(read_messages(source, advance=steps.append))
        assert sum(steps) == source.size
        assert source.weight == 3


def test_patterns_reach_into_a_zip_in_a_folder_and_its_members_may_be_compressed(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as file:
        file.writestr("en\\a.csv.gz", gzip.compress(b"id,text\n1,hello there\n"))
        file.writestr("de\\a.txt", "hallo")
    assert lines_in(tmp_path, members=["en"]) == ["hello there"]


def test_a_pattern_that_matches_nothing_shows_what_there_is(tmp_path):
    (tmp_path / "a.txt").write_text("a")
    with pytest.raises(ForewordError, match=r"it holds a\.txt"):
        lines_in(tmp_path, members=["*.md"])


def test_an_empty_folder_and_a_missing_file_are_errors(tmp_path):
    with pytest.raises(ForewordError, match="holds no files"):
        find_files([str(tmp_path)])
    with pytest.raises(FileNotFoundError):
        find_files([str(tmp_path / "missing.txt")])


@pytest.mark.parametrize("name", ["a.zip", "a.tar"])
def test_a_broken_archive_is_an_error(tmp_path, name):
    (tmp_path / name).write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(ForewordError, match="damaged or cut short"):
        lines_in(tmp_path / name)
