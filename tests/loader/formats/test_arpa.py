import gzip
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreword.corpus import blocks
from foreword.errors import ForewordError
from foreword_loader.formats import Ngrams, NgramTables, open_model
from foreword_loader.formats.arpa import parse_arpa, read_arpa, write_arpa

ARPA = """\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-99\t<s>\t-0.5
-1\t</s>
-0.5\tnull\t-0.25
-2\t"1\u00a0000\t0

\\2-grams:
-0.125\t<s> null
-0.75\tnull "1\u00a0000

\\end\\
"""
ENTRIES = {
    ("<s>",): (-99, -0.5),
    ("</s>",): (-1, 0),
    ("null",): (-0.5, -0.25),
    ('"1\u00a0000',): (-2, 0),
    ("<s>", "null"): (-0.125, 0),
    ("null", '"1\u00a0000'): (-0.75, 0),
}


def parse(text):
    return parse_arpa(io.BufferedReader(io.BytesIO(text.encode())), "model")


def written(tables):
    file = io.BytesIO()
    write_arpa(tables, file)
    return file.getvalue().decode()


def entries(tables):
    return {
        tuple(tables.words[i] for i in ids): (
            order.value[row],
            0 if order.backoff is None else order.backoff[row],
        )
        for order in tables.orders
        for row, ids in enumerate(order.ids)
    }


QUIRKS = {
    "none": ARPA,
    "padded counts": ARPA.replace("ngram 1=4", "ngram  1=      4 "),
    "spaces for tabs": ARPA.replace("\t", "   "),
    "no blank lines": ARPA.replace("\n\n", "\n").strip(),
    "text before": "Made with \\data\\ in mind\n\\end\\\nngram 1=9\n" + ARPA,
    "empty top order": ARPA.replace("2=2", "2=2\nngram 3=0").replace("\\end", "\\3-grams:\n\\end"),
    "empty order with no section": ARPA.replace("2=2", "2=2\nngram 3=0"),
    "back-off on the top order": ARPA.replace("<s> null", "<s> null\t-0.3"),
    "minus infinity": ARPA.replace("-99", "-inf"),
    "windows": "\ufeff" + ARPA.replace("\n", " \r\n"),
}


@pytest.mark.parametrize("block_bytes", [7, 10_000])
@pytest.mark.parametrize("quirk", QUIRKS)
def test_quirks_change_nothing(monkeypatch, quirk, block_bytes):
    monkeypatch.setattr(blocks, "_TABLE_BLOCK_BYTES", block_bytes)
    assert entries(parse(QUIRKS[quirk])) == ENTRIES


def test_unigrams_alone_need_no_markers_and_are_written_with_the_section_kenlm_wants():
    tables = parse("\\data\\\nngram 1=2\n\\1-grams:\n-1 A\n0.00001 a\n\\end\\\n")
    assert entries(tables) == {("A",): (-1, 0), ("a",): (0, 0)}
    assert "ngram 2=0" in written(tables)


def test_a_model_is_known_by_its_content_and_must_come_alone(tmp_path):
    path = tmp_path / "model"
    path.write_bytes(gzip.compress(ARPA.encode("utf-16")))
    with open_model([str(path)]) as tables:
        assert entries(tables) == ENTRIES
    assert entries(read_arpa(path)) == ENTRIES
    with pytest.raises(ForewordError, match="by itself"), open_model([str(path), str(path)]):
        pass


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "", "no .data. line"),
        ("2=2", "2=3", "line 3: .* write `ngram 2=2`"),
        ("ngram 2=2", "ngram 3=2", "line 3: expected `ngram 2=COUNT`"),
        ("\\2-grams:", "\\3-grams:", "line 11: expected .2-grams:"),
        ("-0.125", "-0,125", "line 12: '-0,125' is not a log10 probability"),
        ("-0.125", "0.125", "line 12: '0.125' is not a log10 probability"),
        ("-0.125", "nan", "line 12: 'nan' is not a log10 probability"),
        ("-0.25", "word", "line 8: 'word' is not a back-off"),
        ("<s> null", "null", "line 12: expected a log probability, a 2-gram"),
        ("<s> null", "<s> nil", "line 12: 'nil' is not among the 1-grams"),
        ("</s>", "null", "line 8: this 1-gram is a repeat"),
        ("\\end\\\n", "\\end\\\n" + ARPA, "line 16: a second model"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, message):
    with pytest.raises(ForewordError, match=message):
        parse(ARPA.replace(old, new))


def test_a_file_cut_short_anywhere_is_an_error():
    for length in range(len(ARPA) - 1):
        with pytest.raises(ForewordError):
            parse(ARPA[:length])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.text('a\\"#,1é\u00a0\u2028', min_size=1), min_size=1, unique=True), st.data())
def test_what_is_written_reads_back_exactly(words, data):
    ids = st.integers(0, len(words) - 1)
    bigrams = np.array(data.draw(st.lists(st.tuples(ids, ids), unique=True)), np.int32)

    def logs(count):
        floats = st.lists(st.floats(-99, 0, width=32), min_size=count, max_size=count)
        return np.array(data.draw(floats), np.float32)

    unigrams = np.arange(len(words), dtype=np.int32)[:, None]
    orders = [
        Ngrams(unigrams, logs(len(words)), logs(len(words))),
        Ngrams(bigrams.reshape(-1, 2), logs(len(bigrams))),
    ]
    tables = NgramTables(words, orders)
    assert entries(parse(written(tables))) == entries(tables)


def test_a_word_with_a_space_cannot_be_written():
    tables = parse(ARPA)
    tables.words[2] = "New York"
    with pytest.raises(ForewordError, match="New York"):
        written(tables)
