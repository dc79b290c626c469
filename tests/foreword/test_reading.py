import bz2
import gzip
import lzma
import random
import subprocess
import sys

import pytest
from xopen import xopen

from foreword.errors import ForewordError
from foreword.reading import read_lines

LINES = ["Café’s open", "", "„Grüß“ dich – 5 €", "last"]
TEXT = "\n".join(LINES)


@pytest.fixture
def lines_of(tmp_path):
    def read(data):
        (tmp_path / "file").write_bytes(data)
        return list(read_lines(tmp_path / "file"))

    return read


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encoding_and_line_ends_change_nothing(lines_of, encoding, line_end):
    assert lines_of(line_end.join(LINES).encode(encoding)) == LINES


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_known_by_content(lines_of, compress):
    assert lines_of(compress(TEXT.encode("utf-16"))) == LINES


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_a_compressed_file_reads_whole_or_not_at_all(tmp_path, lines_of, suffix):
    path = tmp_path / f"text.{suffix}"
    with xopen(path, "wb", threads=0) as file:
        file.write(TEXT.encode())
    assert list(read_lines(path)) == LINES
    with pytest.raises(ForewordError, match="file is damaged or cut short"):
        lines_of(path.read_bytes()[:-9])


def test_standard_input_may_be_compressed():
    script = "from foreword.reading import read_lines; print(ascii(list(read_lines('-'))))"
    run = subprocess.run(
        [sys.executable, "-c", script], input=gzip.compress(TEXT.encode()), capture_output=True
    )
    assert run.stdout.decode().strip() == ascii(LINES)


def test_control_characters_and_unicode_separators_end_no_line(lines_of):
    line = "a\0b\x1ac\x0bd\x0ce\x1cf\x85g\u2028h" + " and so on" * 100
    assert lines_of(f"{line}\nnext\n".encode()) == [line, "next"]


def test_a_change_of_encoding_is_refused_with_its_place(lines_of):
    with pytest.raises(ForewordError, match=r"changes its encoding at .*caf\\xe9"):
        lines_of("naïve\n".encode() * 700_000 + b"caf\xe9 au lait")


@pytest.mark.parametrize("text", ["café", "Grüße aus Köln\n" * 500, "привет, как дела\n" * 50])
@pytest.mark.parametrize("stray", [b"\x92", b"\xff", b"\x81"])
def test_utf_8_with_a_stray_byte_is_not_taken_for_windows_1252(lines_of, text, stray):
    with pytest.raises(ForewordError, match=r"stray byte.*don\\x"):
        lines_of(text.encode() + b" I don" + stray + b"t know\n")


def test_windows_1252_may_hold_a_pair_that_is_also_utf_8(lines_of):
    assert lines_of("Ein „Gruß“ für dich".encode("cp1252")) == ["Ein „Gruß“ für dich"]


@pytest.mark.parametrize("word", ["café", "don’t", "£5 off", "mañana", "hyvää päivää"])
def test_a_short_file_is_not_taken_for_another_code_page(lines_of, word):
    assert lines_of(word.encode("cp1252")) == [word]


def test_windows_1252_may_show_itself_late(lines_of):
    assert lines_of(b"plain\n" * 400_000 + b"don\x92t")[-1] == "don’t"


@pytest.mark.parametrize(
    "data",
    [
        b"%PDF-1.7\n1 0 obj",
        b"PK\x03\x04word/",
        b"\x89PNG\r\n\x1a\n",
        random.Random(0).randbytes(5000),
    ],
    ids=["pdf", "docx", "png", "noise"],
)
def test_a_binary_file_is_refused(lines_of, data):
    with pytest.raises(ForewordError, match="not a text file"):
        lines_of(data)


def test_another_code_page_is_refused_rather_than_garbled(lines_of):
    with pytest.raises(ForewordError, match="save it as UTF-8"):
        lines_of("Съешь ещё этих мягких французских булок".encode("cp1251"))


def test_an_empty_file_has_no_lines(lines_of):
    assert lines_of(b"") == lines_of(b"\xef\xbb\xbf") == []
