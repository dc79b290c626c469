"""Choosing the tokens that a model knows, and numbering them."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from foreword.errors import ForewordError
from foreword.language import Language, get_language
from foreword.model.header import Trait, Vocabulary
from foreword.model.pages import MAX_WORD_BITS
from foreword.text import END, MARKS, PLACEHOLDERS, START, UNKNOWN, get_tokeniser, is_term
from foreword_loader.arrays import Floats, Ints, group_numbers
from foreword_loader.settings import Settings
from foreword_loader.words.cases import NORMALISED, learn_cases
from foreword_loader.words.dictionary import read_dictionary
from foreword_loader.words.misspellings import find_misspellings

MOST_WORDS = (1 << MAX_WORD_BITS) - 100  # Less the placeholders and marks.
_STRUCTURE = [*PLACEHOLDERS, *MARKS]


@dataclass
class Numbering:
    vocabulary: Vocabulary  # With no unigrams yet.
    numbers: Ints  # For each piece.
    # For each piece, its spelling if that is a second form of its word; otherwise null.
    unusual: pl.Series = field(default_factory=pl.Series)
    inside: Floats = field(default_factory=lambda: np.zeros(0))  # Each token's mid-sentence uses.

    def __post_init__(self) -> None:
        self.size = len(self.vocabulary.tokens)
        self.start, self.end, self.unknown = map(self.vocabulary.find, (START, END, UNKNOWN))


def vocabulary_of(table: pl.DataFrame, other_words: Iterable[str]) -> Vocabulary:
    """With no unigrams yet. `table` is sorted by `token`, and its other columns may hold nulls."""
    return Vocabulary(
        table["token"].to_list(),
        table["spelling"].fill_null("").to_list(),
        table["traits"].fill_null(0).cast(pl.UInt8).to_numpy().tobytes(),
        table["capital"].fill_null(0).cast(pl.UInt8).to_numpy().tobytes(),
        array("I"),
        "\n".join(other_words),
    )


def words_for(budget: int) -> int:
    """How many words a budget has room for. Each also costs a worker about 150 bytes."""
    return min(MOST_WORDS, max(budget // 800, min(budget // 200, 65_000), 1000))


def choose_vocabulary(pieces: pl.DataFrame, settings: Settings) -> Numbering:
    """`pieces` is laid out as in `TokenisedCorpus`. A word that is left out becomes UNKNOWN."""
    if (pieces["spelling"] == "").all():
        raise ForewordError("The input holds no words.")
    language = get_language(settings.language)
    wanted = _listed_words(settings, language)
    # A corpus may have many times more pieces than a model has room for, so the rest go first.
    chosen = np.flatnonzero(_is_chosen(pieces, wanted, settings))
    words = _number(pieces[chosen], wanted, settings, language)
    numbers = np.full(len(pieces), words.unknown, np.int32)
    numbers[chosen] = words.numbers
    unusual = pieces["spelling"].clear(len(pieces)).scatter(chosen, words.unusual)
    return replace(words, numbers=numbers, unusual=unusual)


def _is_chosen(
    pieces: pl.DataFrame, wanted: pl.DataFrame | None, settings: Settings
) -> NDArray[np.bool_]:
    """Whether each piece's token has a place: the wanted words do, or else the weightiest."""
    is_structure = pieces["token"].is_in(_STRUCTURE).to_numpy()
    if wanted is not None:
        return is_structure | pieces["token"].is_in(wanted["token"].implode()).to_numpy()
    groups = group_numbers(pieces["token"])
    count, weight = (np.bincount(groups, pieces[name].to_numpy()) for name in ("count", "weight"))
    has_place = count >= settings.min_count
    has_place[groups[is_structure]] = False
    candidates = np.flatnonzero(has_place)
    by_weight = candidates[np.argsort(-weight[candidates], kind="stable")]
    has_place[by_weight[words_for(settings.budget) :]] = False
    chosen: NDArray[np.bool_] = is_structure | has_place.take(groups)
    return chosen


def _number(
    pieces: pl.DataFrame, wanted: pl.DataFrame | None, settings: Settings, language: Language
) -> Numbering:
    token = pl.col("token")
    tokens = pieces.group_by("token").agg(
        pl.col("count", "weight").sum(), is_word=(pl.col("spelling") != "").any()
    )
    is_structure = token.is_in(_STRUCTURE)
    words = tokens.filter(~is_structure)
    if wanted is not None:
        words = wanted.join(tokens, on="token", how="left").select(
            "token", pl.col("count", "weight").fill_null(0), is_word=True
        )
        pieces = pl.concat([pieces, wanted.with_columns(weight=1e-6, inside=1e-6)], how="diagonal")
    if not words["is_word"].any():
        raise ForewordError(f"No word occurs {settings.min_count} times; lower --min-count.")

    dictionary = read_dictionary(language, settings.dictionary)
    others = words.filter(~pl.col("is_word"))["token"].to_list()
    words = words.filter("is_word").join(dictionary, on="token", how="left")
    words = learn_cases(words, pieces, language)
    misspelt = find_misspellings(words if wanted is None else words.clear(), language)
    words = words.select(
        "token",
        "inside",
        is_name=pl.col("listed").str.contains(r"\p{Lu}") | token.is_in(language.always_capital),
        spelling=pl.when(pl.col("spelling") != token).then("spelling").otherwise(pl.lit("")),
        traits=pl.col("listed").is_not_null() * int(Trait.IN_DICTIONARY)
        + token.is_in(misspelt.implode()) * int(Trait.MISSPELT)
        + int(Trait.WORD),
        capital=(pl.col("capital") * 255).round(),
    )
    structure = {START, END, UNKNOWN, *tokens.filter(is_structure)["token"], *others}
    table = pl.concat([words, pl.DataFrame({"token": list(structure)})], how="diagonal").sort(
        "token"
    )
    other_words = dictionary.join(table, on="token", how="anti")["token"].sort()
    vocabulary = vocabulary_of(table, other_words)
    pieces = pieces.filter(pl.col("count").is_not_null())
    numbers = pieces["token"].replace_strict(
        table["token"], np.arange(len(table), dtype=np.int32), default=vocabulary.find(UNKNOWN)
    )
    return Numbering(
        vocabulary,
        numbers.to_numpy().astype(np.int32),
        _unusual(pieces, table[numbers]),
        table["inside"].fill_null(0).to_numpy(),
    )


def _unusual(pieces: pl.DataFrame, words: pl.DataFrame) -> pl.Series:
    """`words` has each piece's word. A name in lower case is no second form, but haste."""
    token, spelling, usual = pl.col("token"), pl.col("spelling"), pl.col("usual")
    differs = spelling != pl.when(usual == "").then(token).otherwise(usual)
    is_hasty = pl.col("is_name").fill_null(False) & (spelling == token)
    both = pieces.select("token", NORMALISED, usual=words["spelling"], is_name=words["is_name"])
    is_form = usual.is_not_null() & (spelling != "") & differs & ~is_hasty
    return both.select(pl.when(is_form).then(spelling)).to_series()


def _listed_words(settings: Settings, language: Language) -> pl.DataFrame | None:
    if settings.vocabulary is None:
        return None
    tokeniser = get_tokeniser(language)
    words = {
        language.case.fold(spelling): spelling
        for line in settings.vocabulary
        for token, spelling in tokeniser.tokens(line)
        if spelling and (token not in PLACEHOLDERS or is_term(spelling))
    }
    if not 0 < len(words) <= MOST_WORDS:
        raise ForewordError(f"--vocabulary must list from 1 to {MOST_WORDS:,} words.")
    return pl.DataFrame({"token": list(words), "spelling": list(words.values())})
