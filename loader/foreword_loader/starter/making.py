"""Making a starter's file from a language's lexicon."""

from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from foreword.language import Language
from foreword.model.header import Trait
from foreword.text import END, START, UNKNOWN, is_word
from foreword_loader.formats.ngrams import Ngrams, NgramTables
from foreword_loader.formats.sphinx import read_sphinx, starter_path
from foreword_loader.modelling.fitting import Estimates, fit
from foreword_loader.modelling.given import from_probabilities
from foreword_loader.settings import Settings
from foreword_loader.starter.capitals import Capitals
from foreword_loader.starter.english import EnglishCapitals, updated_trigrams
from foreword_loader.starter.lexicon import Lexicon
from foreword_loader.starter.misspellings import misspelt_among
from foreword_loader.words.forms import with_phrases
from foreword_loader.words.vocabulary import Numbering, vocabulary_of
from foreword_loader.workspace import Workspace

_SURELY_A_WORD = 1e-5  # Dictionaries of lemmas lack some common words that have no inflections.
_SENTENCE_END = 0.08


def make_starter(language: Language, path: Path) -> None:
    lexicon = Lexicon(language)
    frequencies = dict(islice(lexicon.frequencies.items(), language.starter_words))
    if language.code == "en":
        speech = read_sphinx(starter_path())
        tables = updated_trigrams(speech, frequencies)
        words = _number(tables, EnglishCapitals(lexicon, speech.words))
    else:
        tables = _unigrams(frequencies)
        words = _number(tables, Capitals(lexicon))
    unigrams, levels = from_probabilities(tables, words)
    settings = Settings(language=language.code)
    fit(
        Estimates(unigrams, 1, lambda _: levels),
        words.vocabulary,
        settings.describe(len(tables.orders), "imported"),
        settings.budget,
        Workspace(settings.memory, path.parent),
    ).write(path)


def _unigrams(frequencies: dict[str, float]) -> NgramTables:
    shares = {**frequencies, UNKNOWN: max(1 - sum(frequencies.values()), 0.01), END: _SENTENCE_END}
    values = np.fromiter(shares.values(), np.float32)
    ids = np.arange(len(shares), dtype=np.int32)[:, None]
    return NgramTables(list(shares), [Ngrams(ids, np.log10(values / values.sum()))])


def _number(tables: NgramTables, capitals: Capitals) -> Numbering:
    """The vocabulary of the tables' words, with what the lexicon knows of each."""
    lexicon = capitals.lexicon
    # The speech model writes "mr." and "j.", whose dots our text rules leave off.
    tokens = [stem if is_word(stem := word.removesuffix(".")) else word for word in tables.words]
    weights = pl.DataFrame({"token": tokens, "weight": 10.0 ** tables.orders[0].value})
    words = _describe(weights.group_by("token").sum(), capitals)
    others = {*tokens, START, END, UNKNOWN}.difference(words["token"])
    table = pl.concat([words, pl.DataFrame({"token": list(others)})], how="diagonal").sort("token")
    rarer = lexicon.frequencies.keys() | lexicon.dictionary
    other_words = sorted(filter(lexicon.is_listed, rarer.difference(tokens)))
    vocabulary = vocabulary_of(table, other_words)
    vocabulary = with_phrases(vocabulary, capitals.phrases(words["token"]), lexicon.language)
    return Numbering(vocabulary, np.array(list(map(vocabulary.find, tokens)), np.int32))


def _describe(weights: pl.DataFrame, capitals: Capitals) -> pl.DataFrame:
    """Each word's `spelling`, `traits` and `capital`, as a vocabulary stores them."""
    lexicon, token = capitals.lexicon, pl.col("token")
    words = pl.DataFrame(
        [
            (word, weight, word if lexicon.is_listed(word) else None, *capitals.written(word))
            for word, weight in weights.sort("weight", "token", descending=True).iter_rows()
            if is_word(word)
        ],
        schema=["token", "weight", "listed", "spelling", "capital"],
        orient="row",
        infer_schema_length=None,
    )
    misspelt = token.is_in(misspelt_among(words, lexicon, capitals.is_vetted))
    is_real = pl.col("listed").is_not_null() | (pl.col("weight") >= _SURELY_A_WORD)
    return words.select(
        "token",
        spelling=pl.when((pl.col("spelling") != token) & ~misspelt).then("spelling"),
        traits=int(Trait.WORD)
        + pl.when(misspelt).then(int(Trait.MISSPELT)).otherwise(is_real * int(Trait.IN_DICTIONARY)),
        capital=(pl.col("capital") * 255).round(),
    )
