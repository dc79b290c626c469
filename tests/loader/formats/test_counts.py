import csv
import gzip
import io
from collections import Counter

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from foreword.errors import ForewordError
from foreword_loader.formats import open_model

COUNTS = {"null": 9, "NA": 8, "7": 7, '"': 6, "nan 1.50": 5, '" ,': 4, '" café "': 3_000_000_001}
JOINED = pl.DataFrame({"ngram": list(COUNTS), "count": list(COUNTS.values())})
LISTED = JOINED.with_columns(pl.col("ngram").str.split(" "))
SPREAD = LISTED.select(
    *(pl.col("ngram").list.get(n, null_on_oob=True).alias(f"word{n + 1}") for n in range(3)),
    "count",
)


def counts_in(path):
    counts = Counter()
    with open_model([str(path)]) as blocks:
        for tables in blocks:
            for order in tables.orders:
                for ids, count in zip(order.ids, order.value, strict=True):
                    counts[" ".join(tables.words[i] for i in ids)] += count
    return dict(counts)


@pytest.fixture
def read(tmp_path):
    def counts(data):
        path = tmp_path / "table"
        if isinstance(data, pl.DataFrame):
            data.write_parquet(path)
        else:
            path.write_text(data, encoding="utf-8")
        return counts_in(path)

    return counts


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("table", [JOINED, SPREAD], ids=["joined", "spread"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"separator": ";", "quote_style": "always"},
        {"separator": "\t"},
        {"separator": "\t", "quote_style": "never"},
    ],
    ids=["csv", "semicolons", "tsv", "bare-tsv"],
)
def test_text_tables_agree(read, table, header, options):
    assert read(table.write_csv(include_header=header, **options)) == COUNTS


@pytest.mark.parametrize("table", [JOINED, LISTED, SPREAD], ids=["joined", "listed", "spread"])
def test_parquet_tables_agree(read, table):
    assert read(table.with_columns(n=2, year=2020)) == COUNTS


@pytest.mark.parametrize(
    "text",
    [
        "of the\t5\nof\t7\n",
        "of\tthe\t5\nof\t7\n",
        "of the 5\nof 7\n",
        "of,the,5,\nof\0,,7,\nnever,seen,0,\n",
        "      5 of the\n      7 of\n",
        "5\tof\tthe\n7\tof\t\n",
        "Counts for May\n\n,Freq,N-gram\n0,5.0,of the\n,,\n1,7e0,of\n",
        "w2,w1,n\nthe,of,5\n,of,7\n",
        "of the\t1999\t2\t1\nof the\t2000\t3\t2\nof\t2000\t7\t4\nof_ADP\t2000\t7\t4\n",
        "of the\t1999,2,1\t2000,3,2\nof _DET_\t2000,3,2\nof\t2000,7,4\n",
        "ngram,year,match_count,volume_count\nof the,1999,5,1\nof,1999,7,2\n",
        "1\tof\t7\n2\tof the\t5\n",
        "101\tof\tof\t7\n102\tof the\tof the\t5\n",
        '"","feature","frequency","rank","docfreq"\n"1","of",7,1,2\n"2","of_the",5,2,1\n',
        "# From May, 2020\nof the 5\nof 7\n",
        "of\xa0the,5\nof,7\n",
        "context,word,count\nof,the,5\n,of,7\n",
        "Wortfolge;Anzahl\nof the;5\nof;7\n",
        'ngram,count\n"[\'of\', \'the\']",5\n"[""of""]",7\n',
        "ngram,count\nof  the ,2\nof,7\nngram,count\nof the,3\nnever,0\n",
    ],
)
def test_other_arrangements_agree(read, text):
    assert read(text) == {"of the": 5, "of": 7}


@pytest.mark.parametrize("space", ["\xa0", "\u202f"])
@pytest.mark.parametrize("table", ["ngram;count\nof;1_234_567\nto;8", "of\t1_234_567\nto\t8"])
def test_thousands_may_be_set_apart_by_a_no_break_space(read, table, space):
    assert read(table.replace("_", space)) == {"of": 1_234_567, "to": 8}


def test_an_underscore_stays_in_a_table_that_joins_words_with_spaces(read):
    assert read("new_york is,3\nit,4\n") == {"new_york is": 3, "it": 4}


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (
            "# Made in 2020\nkia\t\tgreeting\nora\t1,200\n#old\nte reo\t3\t1st\nwhānau\n",
            {"kia": 1, "ora": 1200, "te reo": 3, "whānau": 1},
        ),
        ("# No counts\nkia\nora\nkia\n", {"kia": 2, "ora": 1}),
    ],
)
def test_keymans_word_lists_have_comments_and_optional_counts(read, text, counts):
    assert read(text) == counts


def test_a_first_row_that_reads_like_a_header_is_still_counted(read):
    assert read("word,count,5\nof,the,3\n") == {"word count": 5, "of the": 3}


def test_a_folder_reads_as_spark_writes_it(tmp_path):
    for n in (1, 3):
        (tmp_path / f"n={n}").mkdir()
    (tmp_path / "_SUCCESS").write_text('{"committer": "magic"}')
    (tmp_path / "n=1/.part-0.snappy.parquet.crc").write_bytes(b"crc\0\1\2")
    LISTED.head(2).write_parquet(tmp_path / "n=1/part-0.snappy.parquet", compression="snappy")
    LISTED.head(1).write_parquet(tmp_path / "n=1/part-1.snappy.parquet", compression="snappy")
    LISTED.clear().write_parquet(tmp_path / "n=1/part-2.snappy.parquet")
    (tmp_path / "n=3/part-0.csv.gz").write_bytes(gzip.compress(rb'"\" a\\b ,",4' + b"\n"))
    (tmp_path / "n=3/part-1.csv.gz").write_bytes(gzip.compress(b""))
    (tmp_path / "n=3/part-2.csv").write_text("ngram,count\n")
    (tmp_path / "n=3/part-3.csv").touch()
    assert counts_in(tmp_path) == {"null": 18, "NA": 8, '" a\\b ,': 4}


def test_a_partition_that_took_a_word_away_is_refused(tmp_path):
    (tmp_path / "word1=of").mkdir()
    (tmp_path / "word1=of/part-0.csv").write_text("the,5\n")
    with pytest.raises(ForewordError, match="partitioned by word1"):
        counts_in(tmp_path)


@pytest.mark.parametrize("count", ["many", "", "-1", "nan", "inf", "2.5", "1.000", '"1,000"'])
def test_a_bad_count_is_named_with_its_file_and_line(read, count):
    with pytest.raises(ForewordError, match=r"table, line 4: .* is not a count"):
        read(f"ngram,count\nof,7\n\nof the,{count}\nthe,9\n")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "holds no n-gram counts"),
        ("a,#DIV/0!\nb,6\nc,7\n", "line 1: .* is not a count"),
        ("a,5\nb,6\nTotal,11\n", "line 3: 'Total' is the sum"),
        ("a,5\nb,6\nc,1,000\n", "line 3: .* more than 2 cells"),
        ("w1,w2,w3,count\na,,c,5\n", "line 2: a word is missing"),
        ("left,right,count\na,b,5\n", "has the columns left, right, count"),
        ("of the\t1999\t5\n" * 20, "several columns of numbers"),
        ("Just some prose.\nAnd more of it.\n", "line 1: .* is not a count"),
        (JOINED.with_columns(count=-1), "row 1: '-1' is not a count"),
    ],
    ids=["empty", "first", "total", "ragged", "gap", "names", "years", "prose", "parquet"],
)
def test_a_doubtful_table_is_refused(read, data, message):
    with pytest.raises(ForewordError, match=message):
        read(data)


WORDS = st.text("a1\",;|\\'[]\u2028", min_size=1, max_size=3)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.dictionaries(
        st.lists(WORDS, min_size=1, max_size=3).map(" ".join), st.integers(1, 10**12), min_size=1
    ),
    st.sampled_from(",;\t"),
)
def test_any_word_survives_a_csv_file(read, counts, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("ngram", "count"), *counts.items()])
    assert read(text.getvalue()) == counts
