import unicodedata

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foreword.errors import ForewordError
from foreword.language import get_language, language_codes
from foreword.text import get_tokeniser, may_go_on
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
        ("\ufeffhy\u00adphen wo\u2060rd jo\u200dined Auf\u200clage", "hyphen word joined auflage"),
        ("می\u200cروم", "می\u200cروم"),
        ("el col·legi · nou", "el col·legi <symbol> nou"),
        ("צה״ל ג׳ירפה וכו׳", "צה״ל ג׳ירפה וכו׳"),
        ("Sí. ¿Qué?¡Ya! Ana, ¿vienes?", "sí <s> ¿ qué <s> ya <s> ana , ¿ vienes <s>"),
        ("<s> <unk>", "<symbol> s <symbol> <symbol> unk <symbol>"),
    ],
)
def test_text_becomes_tokens(text, expected):
    assert tokens(text) == expected


def test_languages_differ_only_in_their_data():
    assert tokens("L'école qu’il", "fr") == "l' école qu' il"
    assert tokens("am 3. Mai bzw. später", "de") == "am <num> mai bzw später"
    assert tokens("ISPARTA İstanbul", "tr") == "ısparta istanbul"
    assert tokens("Πού; Εδώ", "el") == "πού <s> εδώ"
    assert tokens("Πού; Εδώ", "en") == "πού ; εδώ"


@pytest.mark.parametrize(
    ("chunk", "word"),
    [
        *((chunk, chunk) for chunk in ("X2", "2F", "pr0blem", "col·", "hy\u00adph", "don’")),
        *((chunk, None) for chunk in ("555", "5th", "7PM", "1990s", "3.5m", "X2-1", "ann@x2")),
        ("(B1", "B1"),
        ("¿qu", "qu"),
    ],
)
def test_the_current_word_may_be_a_term_and_never_a_number(chunk, word):
    assert get_tokeniser(get_language("en")).current_word(chunk) == word


def test_a_quoted_question_need_not_end_its_sentence():
    assert all(map(may_go_on, ['"Why?" ', "“Stop!” ", "so (really?) "]))
    assert not any(map(may_go_on, ["Why? ", '"Go." ', '"Why?" she ', ""]))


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
    *" \t\0@.,'’-\"Iaé;¿·״׳\u00ad\ufeff",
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
