import gzip
import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from foreword_cli.main import main

TEXT = "Thanks for the help.\nThanks for the ride, Ann!\n"


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c.txt").write_text(TEXT)


def explore(*arguments, **options):
    return CliRunner().invoke(main, ["explore", *arguments], **options)


def figures(*arguments, **options):
    return json.loads(explore(*arguments, "--json", **options).stdout)


def test_json_has_the_files_and_n_grams_as_strings_and_writes_no_page():
    found = figures("c.txt")
    assert found["files"] == [
        {
            "name": "c.txt",
            "bytes": 47,
            "lines": 2,
            "sentences": 2,
            "words": 9,
            "distinct_words": 6,
            "median_line": 22.5,
            "longest_line": 25,
        }
    ]
    assert found["ngrams"][2]["top"][0] == {"text": "thanks for the", "count": 2}
    assert list(Path().iterdir()) == [Path("c.txt")]


def test_the_page_has_a_default_name_and_one_word_is_enough():
    run = explore("-", input="the")
    assert run.stdout == "Wrote corpus-report.html: 1 word, 1 distinct.\n"
    assert "1 line from 1 file" in Path("corpus-report.html").read_text()


def test_a_page_and_json_come_from_one_run():
    assert len(figures("c.txt", "--out", "r.html", "--order", "2")["ngrams"]) == 2
    assert "thanks for" in Path("r.html").read_text()


def test_the_way_a_corpus_is_saved_changes_only_its_size():
    Path("w.txt.gz").write_bytes(gzip.compress(TEXT.replace("\n", "\r\n").encode("utf-16")))
    Path("t.csv").write_text("id,body\n" + "".join(f'1,"{line}"\n' for line in TEXT.splitlines()))
    found = [figures("c.txt"), figures("w.txt.gz"), figures("t.csv", "--column", "body")]
    found.append(figures("-", input=TEXT))
    assert found[-1]["total"]["bytes"] is None
    assert (found[2]["inputs"], found[2]["options"]["column"]) == (["t.csv"], "body")
    for one in found:
        del one["files"], one["total"]["bytes"], one["inputs"], one["options"], one["date"]
    assert found[1:] == found[:1] * 3


def test_a_sample_follows_its_seed():
    Path("c.txt").write_text(TEXT * 500)
    lines = [figures("c.txt", "--sample", "0.2", "--seed", s)["total"]["lines"] for s in "112"]
    assert 150 < lines[0] == lines[1] != lines[2]


def test_a_name_that_is_not_unicode_still_gives_valid_json():
    Path("c.txt").rename(name := os.fsdecode(b"caf\xe9.txt"))
    assert figures(name)["files"][0]["name"] == "caf?.txt"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "missing.txt: No such file"),
        (["c.txt", "--out", "c.txt"], "would be overwritten"),
        (["c.txt", "--out", "r.json"], "use --json > r.json"),
        (["c.txt", "--language", "english"], "not a language code"),
    ],
)
def test_a_mistake_gets_a_clear_line_and_loses_nothing(arguments, message):
    run = explore(*arguments)
    assert run.exit_code
    assert message in run.stderr
    assert [path.read_text() for path in Path().iterdir()] == [TEXT]
