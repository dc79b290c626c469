"""What a model knows of each word: its case in each context, and whether it is misspelt."""

import polars as pl
import pytest

from foreword.language import get_language
from foreword.model.header import Trait
from foreword_loader.settings import Settings
from foreword_loader.words.dictionary import read_dictionary
from foreword_loader.words.forms import with_phrases
from foreword_loader.words.vocabulary import choose_vocabulary
from tests.corpora import spelt, vocabulary_of

MAY = ["so we may go"] * 9 + ["back in May then"] * 6 + ["all who come in may stay"] * 3


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("may", "may"),
        ("we may", "may"),
        ("in may", "May"),
        ("go in may", "May"),
        ("come in may", "may"),
    ],
)
def test_case_follows_the_longest_context_that_has_an_opinion(build_model, phrase, expected):
    assert spelt(vocabulary_of(build_model(MAY, language="xx")), phrase) == expected


def test_one_use_and_a_hasty_name_make_no_form(build_model):
    lines = ["we may go to London"] * 9 + ["back in May", *["from london"] * 3]
    vocabulary = vocabulary_of(build_model(lines))
    assert [spelt(vocabulary, "in may"), spelt(vocabulary, "from london")] == ["may", "London"]


def test_phrases_give_forms_to_a_model_that_has_none(build_model):
    plain = vocabulary_of(build_model(["wir essen das brot"], language="xx"))
    vocabulary = with_phrases(plain, ["das Essen", "ein Essen", "Brot"], get_language("xx"))
    assert [spelt(vocabulary, f"{word} essen") for word in ("das", "wir")] == ["Essen", "essen"]


def test_junk_is_marked_and_other_countries_and_trades_keep_their_words():
    common = dict.fromkeys(["know", "favorite", "aluminum", "tires", "venom", "son"], 200_000)
    junk = {"kno": 2000, "Goodmorningg": 50, "thisissocool": 3, "favoirte": 100}
    right = {"favourite": 50, "aluminium": 50, "tyres": 50, "venmo": 20, "kubeflux": 50, "x200": 3}
    counts = {"the": 10**8, "The": 10**6, "goodmorning": 500, **common, **junk, **right}
    weight = pl.Series(list(counts.values()), dtype=pl.Float64)
    pieces = pl.DataFrame({"spelling": list(counts)}).with_columns(
        token=pl.col("spelling").str.to_lowercase(), count=weight, weight=weight, inside=0.0
    )
    vocabulary = choose_vocabulary(pieces, Settings()).vocabulary
    misspelt = {w for w in counts if vocabulary.traits[vocabulary.find(w.lower())] & Trait.MISSPELT}
    assert misspelt == set(junk)


def test_a_form_that_hunspell_allows_only_in_compounds_does_not_decide_case(tmp_path):
    (tmp_path / "de.aff").write_text(
        "SET UTF-8\nONLYINCOMPOUND o\nPFX m Y 1\nPFX m H h/o H\nSFX s Y 1\nSFX s 0 es .\n"
    )
    (tmp_path / "de.dic").write_text("2\nHaus/ms\ngehen\n")
    dictionary = read_dictionary(get_language("xx"), tmp_path / "de.dic")
    assert sorted(dictionary["listed"]) == ["Haus", "Hauses", "gehen"]
