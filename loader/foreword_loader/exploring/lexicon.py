"""Every distinct token of a corpus, numbered, with what the report needs to know of each."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import stopwordsiso
from numpy.typing import NDArray
from wordcloud import STOPWORDS

from foreword.block_list import BlockList
from foreword.errors import ForewordError
from foreword.language import Language
from foreword.text import END, MARKS, NUMBER, PLACEHOLDERS, START, Tokeniser
from foreword_loader.arrays import Ints

# A token's traits, as bits. An n-gram has those that all its tokens have.
TOKEN = 1  # Every token has this.
OPEN = 2  # Something may follow it.
WORD = 4
DECENT = 8  # A word that is not offensive.
CONTENT = 16  # Nor a stop word.

_LINE_END = "<line>"


class DetailedTokeniser(Tokeniser):
    """Keeps two things that a model has no use for: line ends, and how a number is spelt."""

    def token(self, piece: str) -> tuple[str, str]:
        if piece == "\n":
            return _LINE_END, ""
        token, spelling = super().token(piece)
        if token == NUMBER and piece.isalnum() and not piece.isdigit():
            return NUMBER + self.language.case.fold(piece), ""
        return token, spelling


@dataclass
class Lexicon:
    """Words come first, the commonest first of all, and then the other tokens."""

    tokens: pl.Series
    traits: NDArray[np.uint8]
    start: int
    end: int
    words: pl.DataFrame  # `token` and `count`.
    with_digits: pl.DataFrame  # The same, for what was counted as a number but has letters.
    has_stop_words: bool
    # For each piece:
    numbers: Ints
    ends_line: Ints


def make_lexicon(pieces: pl.DataFrame, language: Language) -> Lexicon:
    """`pieces` is laid out as in `TokenisedCorpus`, and comes from a `DetailedTokeniser`."""
    token = pl.col("token")
    is_number = token.str.starts_with(NUMBER)
    pieces = pieces.select("token", pl.col("count").cast(pl.Int64))
    as_built = pieces.with_columns(
        token=pl.when(is_number).then(pl.lit(NUMBER)).otherwise(token.replace(_LINE_END, START))
    )
    others = sorted({*PLACEHOLDERS, *MARKS})
    words = _by_count(as_built.filter(~token.is_in(others)))
    if words.is_empty():
        raise ForewordError("The input holds no words.")
    tokens = pl.concat([words["token"], pl.Series(others)], rechunk=True)
    start, end = (len(words) + others.index(boundary) for boundary in (START, END))

    stop_words = _stop_words(language)
    offensive = BlockList(language).blocked_among(words["token"].to_list())
    is_decent = ~words["token"].is_in(list(offensive)).to_numpy()
    is_content = is_decent & ~words["token"].is_in(stop_words).to_numpy()
    traits = np.full(len(tokens), TOKEN | OPEN, np.uint8)
    traits[: len(words)] |= (WORD + DECENT * is_decent + CONTENT * is_content).astype(np.uint8)
    traits[end] = TOKEN

    numbers = as_built["token"].replace_strict(tokens, np.arange(len(tokens), dtype=np.int32))
    spelt = pieces.filter(is_number & (token != NUMBER))
    return Lexicon(
        tokens,
        traits,
        start,
        end,
        words,
        _by_count(spelt.with_columns(token.str.strip_prefix(NUMBER))),
        bool(stop_words),
        numbers.to_numpy(),
        (pieces["token"] == _LINE_END).cast(pl.UInt8).to_numpy(),
    )


def _by_count(pieces: pl.DataFrame) -> pl.DataFrame:
    counted = pieces.group_by("token").agg(pl.col("count").sum())
    return counted.sort("count", "token", descending=[True, False])


def _stop_words(language: Language) -> list[str]:
    # Stopwords ISO's English list would take "home", "work" and "microsoft" as well.
    words = {*STOPWORDS, "will"} if language.code == "en" else stopwordsiso.stopwords(language.code)
    return list(map(language.case.fold, words))
