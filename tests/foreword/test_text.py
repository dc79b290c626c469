import unicodedata

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreword.errors import ForewordError
from foreword.language import get_language, language_codes
from foreword.text import get_tokeniser
from foreword_loader.counting.tokens import tokenise
from foreword_loader.workspace import Workspace


def tokens(text, language="en"):
    return " ".join(token for token, _ in get_tokeniser(get_language(language)).tokens(text + " "))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Done. Next one", "done <s> next one"),
        ('"Really?!" she said', "“ really <s> she said"),
        ("Mr. J. Lee, e.g. apples", "mr j lee , e.g. apples"),
        ("So do I. Then", "so do i <s> then"),
        ("well... maybe", "well … maybe"),
        ("didn’t DIDN'T", "didn't didn't"),
        ("half-done - or not", "half - done – or not"),
        ("5th 3.14 1,000 555-0100 B2B 1990's", "<num> <num> <num> <num> <num> <num>"),
        ("on 12/03/2020 or 2020-03-12", "on <date> or <date>"),
        ("see https://a.example/x?y=1. Then", "see <address> <s> then"),
        (
            "ann.lee@example.com, @ann www.x.org example.com",
            "<address> , <address> <address> <address>",
        ),
        ("ok :) 😀 :D", "ok <emoji> <emoji> <emoji>"),
        ("a\x00b\x1ac\u00a0d\ne", "a b c d <s> e"),
        ("x" * 49, "<unk>"),
        ("a " + "Ab." * 5000 + " b", "a <unk> b"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("cafe\u0301", "café"),
        ("<s> <unk>", "<symbol> s <symbol> <symbol> unk <symbol>"),
    ],
)
def test_text_becomes_tokens(text, expected):
    assert tokens(text) == expected


def test_languages_differ_only_in_their_data():
    assert tokens("L'école qu’il", "fr") == "l' école qu' il"
    assert tokens("am 3. Mai bzw. später", "de") == "am <num> mai bzw später"
    assert tokens("ISPARTA İstanbul", "tr") == "ısparta istanbul"


def test_a_language_code_may_have_a_region_and_never_names_a_path():
    assert get_language("de_DE").code == "de"
    assert not get_language("xx").has_block_list
    with pytest.raises(ForewordError, match="not a language code"):
        get_language("../en")


BITS = [
    "a-" * 50,
    "Mr.",
    "e.g.",
    "www.",
    "://",
    ".com",
    "l'",
    "İ",
    "12",
    ". ",
    "...",
    ":)",
    *" \t\0@.,'’-\"Iaé",
]
# The two regex engines may know different versions of Unicode.
ASSIGNED = st.characters(exclude_categories=["Cs", "Cn"], exclude_characters="\n\r").filter(
    lambda letter: unicodedata.ucd_3_2_0.category(letter) == unicodedata.category(letter)
)
LINES = st.lists(st.lists(st.sampled_from(BITS) | ASSIGNED).map("".join), min_size=1, max_size=20)


@settings(max_examples=150)
@given(LINES, st.sampled_from(language_codes()))
def test_a_corpus_and_a_keystroke_are_tokenised_alike(tmp_path_factory, lines, language):
    tokeniser = get_tokeniser(get_language(language))
    workspace = Workspace(10**9, tmp_path_factory.getbasetemp())
    with workspace.scratch() as scratch:
        corpus = tokenise([(pl.Series(lines), 1.0)], tokeniser, workspace, scratch)
        stream = corpus.stream(corpus.blocks[0], np.arange(len(corpus.pieces)))
    expected = [token for line in lines for token, _ in tokeniser.tokens(line + "\n")]
    assert corpus.pieces["token"].gather(stream).to_list() == expected
