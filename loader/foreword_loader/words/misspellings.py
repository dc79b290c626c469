"""Misspellings that are common enough in a corpus to have entered its vocabulary."""

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

# How many times commoner the right word must be. Short words have many innocent neighbours, so
# slang such as "lol" needs more than "definately" does, and the same letters need least of all.
_RATIO_BY_LENGTH = {1: np.inf, 2: np.inf, 3: 500, 4: 30}
_RATIO = 2
_RATIO_WITHOUT_DICTIONARY = 30


def find_misspellings(words: pl.DataFrame) -> pl.Series:
    """The tokens one slip from a far commoner word, that are neither listed words nor names.

    `words` has `token`, `weight`, `listed` and `capital`. Without a dictionary, a rare inflection
    looks just like a slip, so only swapped letters count.
    """
    token, listed = pl.col("token"), pl.col("listed").is_not_null()
    has_dictionary = words["listed"].is_not_null().any()
    if has_dictionary:
        # "Im" and "Ive" have capitals, and are no names.
        bare = words.filter(listed & token.str.contains("'[^s]"))["token"].str.replace_all("'", "")
        suspects = words.filter(~listed & ((pl.col("capital") < 0.5) | token.is_in(bare.implode())))
        right = words.filter(listed)
    else:
        suspects = words.filter(pl.col("capital") < 0.5)
        right = words.filter(pl.col("weight") >= _RATIO_WITHOUT_DICTIONARY)
    pairs = (
        _with_a_letter_dropped(suspects)
        .join(_with_a_letter_dropped(right), on="rest")
        .filter(pl.col("weight_right") > pl.col("weight"))
    )
    distance = process.cpdist(
        pairs["token"].to_list(), pairs["token_right"].to_list(), scorer=OSA.distance
    )
    ratio = pl.col("weight_right") / pl.col("weight")
    length = token.str.len_chars()
    same_letters = _letters(token) == _letters(pl.col("token_right"))
    if has_dictionary:
        needed = length.replace_strict(_RATIO_BY_LENGTH, default=_RATIO, return_dtype=pl.Float64)
        slip = same_letters & (
            (length > 3) | (ratio > 50) | pl.col("token_right").str.contains("'")
        )
        # A dictionary lacks many plurals and possessives of words that it has.
        inflected = token.str.replace("'?s$", "") == pl.col("token_right").str.replace("'?s$", "")
        contraction = slip & pl.col("token_right").str.contains("'")
        wrong = contraction | ((slip | (ratio >= needed)) & ~inflected)
    else:
        wrong = same_letters & (length > 3) & (ratio >= _RATIO_WITHOUT_DICTIONARY)
    return pairs.filter(pl.Series(distance == 1) & wrong)["token"].unique()


def _letters(words: pl.Expr) -> pl.Expr:
    return words.str.replace_all("'", "").str.split("").list.sort().list.join("")


def _with_a_letter_dropped(words: pl.DataFrame) -> pl.DataFrame:
    """Two words one slip apart have one of these in common."""
    token, place = pl.col("token"), pl.col("place")
    return (
        words.select("token", "weight", place=pl.int_ranges(token.str.len_chars() + 1))
        .explode("place", empty_as_null=False)
        .select("token", "weight", rest=(token.str.head(place) + token.str.slice(place + 1)).hash())
    )
