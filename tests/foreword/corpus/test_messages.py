import csv
import gzip
import io
import json
import re

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from foreword.corpus import find_files, read_messages
from foreword.errors import ForewordError

MESSAGES = ["See you at the café, Ann", '"Fine" he said; ok', "null", "two\nlines here"]
LINES = ["See you at the café, Ann", '"Fine" he said; ok', "null", "two", "lines here"]
TABLE = pl.DataFrame({"id": [1, 2, 3, 4], "user": ["ann", "bo", "cy", "di"], "body": MESSAGES})


@pytest.fixture
def read(tmp_path):
    def lines(name, data, column=None, block_bytes=16):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        [source] = find_files([str(tmp_path / name)], column=column)
        steps = []
        blocks = list(read_messages(source, block_bytes=block_bytes, advance=steps.append))
        assert sum(steps) == source.size
        return [line for block in blocks for line in block["line"]]

    return lines


def parquet(table):
    file = io.BytesIO()
    table.write_parquet(file)
    return file.getvalue()


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.text('x^ é",\r\n\u2028'), st.integers(1, 30), st.sampled_from(["utf-8", "utf-16"]))
def test_plain_text_gives_the_same_lines_in_blocks_of_any_size(read, text, block_bytes, encoding):
    expected = re.split("\r\n|\r|\n", text + "end")
    assert read("a.txt", (text + "end").encode(encoding), block_bytes=block_bytes) == expected


def test_nul_and_ctrl_z_lose_no_line(read):
    lines = ["a\0b", "c\x1ad", "don’t", *["and so on"] * 100]
    assert read("a.txt", "\r\n".join([*lines, "\x1a"]).encode()) == lines


def test_a_change_of_encoding_is_refused_with_its_place(read):
    with pytest.raises(ForewordError, match=r"changes its encoding at .*caf\\xe9"):
        read("a.txt", "naïve\n".encode() * 700_000 + b"caf\xe9 au lait", block_bytes=10**6)


def test_a_huge_line_with_no_space_is_cut_between_characters(read):
    pieces = read("a.txt", "語" * 10**6, block_bytes=100_000)
    assert max(map(len, pieces)) < 400_000
    assert "".join(pieces) == "語" * 10**6


def test_a_huge_line_is_cut_between_words(read):
    pieces = read("a.txt", "word " * 600_000, block_bytes=1000)
    assert len(pieces) > 1
    assert " ".join(pieces).split() == ["word"] * 600_000


@pytest.mark.parametrize("column", [None, "body", "Body", "3"])
@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", TABLE.write_csv()),
        ("a.csv", TABLE.write_csv(separator=";").encode("cp1252")),
        ("a.csv", "Export of 3 May\n\n" + TABLE.write_csv(quote_style="always") + ",,\n"),
        ("a.csv.gz", gzip.compress(TABLE.write_csv().encode())),
        ("a.csv", TABLE.write_csv().replace('"""Fine""', r'"\"Fine\"')),
        ("a.tsv", TABLE.write_csv(separator="\t").encode("utf-16")),
        ("a.jsonl", TABLE.write_ndjson()),
        ("a.parquet", parquet(TABLE)),
        ("a.parquet.gz", gzip.compress(parquet(TABLE))),
    ],
    ids=["csv", "semicolons", "title", "gz", "spark", "tsv", "jsonl", "parquet", "parquet-gz"],
)
def test_a_table_gives_its_text_column(read, name, data, column):
    assert read(name, data, column) == LINES


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.lists(st.text('ab ,;|"\\\t', min_size=1), min_size=1), st.sampled_from(",;\t"))
def test_any_cell_survives_a_csv_file(read, cells, delimiter):
    cells = [f"a{cell}" for cell in cells]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("id", "text"), *enumerate(cells)])
    assert read("a.csv", text.getvalue(), "text") == cells


def test_a_tsv_file_needs_neither_header_nor_quoting(read):
    assert read("a.tsv", '7\t"Hi there\n8\tOh "hello" you\n') == ['"Hi there', 'Oh "hello" you']


@pytest.mark.parametrize("header", ["", "text\n"])
def test_a_single_column_keeps_its_commas(read, header):
    lines = ["Yes, I will", "Not today", "Fine", "See you then"]
    assert read("a.csv", header + "\n".join(lines)) == lines


def test_a_column_makes_a_table_only_of_text_files_that_have_it(read):
    assert read("a.txt", "id\tbody\n1\thello\n", "body") == ["hello"]
    assert read("a.txt", "just some text\n", "body") == ["just some text"]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_a_choice_of_columns_is_left_to_the_user(read, name):
    table = TABLE.with_columns(subject=pl.lit("About the plan"))
    data = {"a.csv": table.write_csv(), "a.jsonl": table.write_ndjson()}.get(name, parquet(table))
    with pytest.raises(ForewordError, match=r"id, user, body, subject: .* --column"):
        read(name, data)
    with pytest.raises(ForewordError, match="no column 'text'"):
        read(name, data, "text")


def test_json_may_be_nested_sparse_or_hold_half_an_emoji(read):
    records = [{"post": {"body": "cut \ud83d"}}, {"post": None}, {"post": {"body": ["a", "b"]}}]
    assert read("a.jsonl", "\n".join(map(json.dumps, records)), "post.body") == ["cut ?", "a", "b"]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "id,text\n1,so far\n2,so, good\n3,on we go\n", "line 3: 3 cells"),
        ("a.csv", 'id,text\n1,so far\n2,"so good\n3,on we go\n', "line 3: unexpected end"),
        (
            "a.csv",
            "1, I will go now\n2, not for today\nFine\n",
            "line 3: 1 cell .* name the file .txt",
        ),
        ("a.jsonl", '{"text": "a b"}\n\n{"text": "c\n', "line 3 is not a JSON object"),
        ("a.json", '[{"text": "a b"}]', "jq -c"),
        ("a.parquet", parquet(TABLE)[:-20], "damaged or cut short"),
    ],
    ids=["ragged", "open-quote", "prose", "json", "array", "parquet"],
)
def test_a_broken_table_is_an_error_that_says_where(read, name, data, message):
    with pytest.raises(ForewordError, match=message):
        read(name, data)


@pytest.mark.parametrize("header", ["customer,message", "Full Name,Antwort", "Kunde,messageText"])
@pytest.mark.parametrize("replies", [("ok", "thanks"), ("", "")])
def test_names_are_not_taken_for_short_messages(read, header, replies):
    rows = "\nAnn Lee,{}\nMaria da Silva Costa,{}\nBo Chen,".format(*replies)
    assert read("a.csv", header + rows) == list(filter(None, replies))


@pytest.mark.parametrize("header", ["Kunde,Antwort\n", ""])
def test_names_and_short_messages_that_no_header_tells_apart_are_refused(read, header):
    with pytest.raises(ForewordError, match="choose the text with --column"):
        read("a.csv", header + "Ann Lee,ok\nBo Chen,thanks\nAnn Lee,yes\n")


@pytest.mark.parametrize("column", [None, "text"])
@pytest.mark.parametrize("later", [{"body": "ok"}, {"text": None, "v2": "see you at six"}])
def test_a_field_that_changes_far_down_is_refused(read, column, later):
    records = [{"id": 1, "text": "on my way"}] * 3000 + [{"id": 2}, later]
    with pytest.raises(ForewordError, match=r"line 3002 has its text in '\w+', not 'text'"):
        read("a.jsonl", "\n".join(map(json.dumps, records)), column, block_bytes=10**6)


def test_json_may_be_nested_up_to_a_limit(read):
    def nested(depth):
        return f'{{"text": "{"[" * 200}", "x": {"[" * (depth - 1)}{"]" * (depth - 1)}}}'

    assert read("a.jsonl", nested(100), "text") == ["[" * 200]
    with pytest.raises(ForewordError, match="line 1 is nested more than 100 deep"):
        read("a.jsonl", nested(101), "text")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Made by a tool\n\\data\\\nngram 1=1\n\n\\1-grams:\n-1 a\n\\end\\\n", "foreword import"),
        ("dictionary=main:en,locale=en\n word=the,f=222\n", "foreword import"),
        ("{\\rtf1\\ansi Hello}", "RTF"),
    ],
)
def test_a_text_file_that_holds_no_messages_is_refused(read, text, message):
    with pytest.raises(ForewordError, match=message):
        read("a.txt", text)


def test_a_short_first_message_is_no_header_if_its_sender_recurs(read):
    assert read("a.tsv", "ann\tOk then\nann\tSee you soon\n") == ["Ok then", "See you soon"]


@pytest.mark.parametrize("suffix", ["csv", "ndjson", "parquet"])
def test_each_line_comes_with_its_source(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    getattr(TABLE.with_columns(user=pl.Series(["ann", "Ａnn. ", "", "di"])), f"write_{suffix}")(
        path
    )
    [file] = find_files([str(path)], source_column="user")
    assert pl.concat(read_messages(file)).rows() == list(
        zip(LINES, ["ann", "ann", "", "di", "di"], strict=True)
    )
    [file] = find_files([str(path)])
    assert pl.concat(read_messages(file))["source"].is_null().all()
    [file] = find_files([str(path)], source_column="agent")
    with pytest.raises(ForewordError, match="no column 'agent': give --source-column"):
        list(read_messages(file))
