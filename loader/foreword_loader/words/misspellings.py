"""Misspellings that are common enough in a corpus to have entered its vocabulary."""

from string import ascii_lowercase

import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from foreword.language import Language

# How many times commoner than a suspect the right word must be. The likelier a kind of slip is,
# the more of a suspect's uses it can explain.
_APOSTROPHE_LEFT_OFF = 1
_SWAPPED_OR_DOUBLED = 1.5
_VOWELS = 4
_TWO_SLIPS = 15
_ANY_SLIP = 150
_SHORT_WORD = {3: 40, 4: 5}  # These multiply the others: "lol" has many innocent neighbours.
_WITHOUT_DICTIONARY = 30


def find_misspellings(words: pl.DataFrame, language: Language) -> pl.Series:
    """The tokens close to a far commoner word, that are neither listed words nor names.

    `words` has `token`, `weight`, `listed` and `capital`. Without a dictionary, a rare inflection
    looks just like a slip, so only swapped letters count.
    """
    token, other = pl.col("token"), pl.col("token_right")
    listed, is_name = pl.col("listed").is_not_null(), pl.col("capital") >= 0.5
    ratio = pl.col("weight_right") / pl.col("weight")
    length = token.str.len_chars()
    if not words["listed"].is_not_null().any():
        common = words.filter(pl.col("weight") >= _WITHOUT_DICTIONARY)
        pairs = _pairs(words.filter(~is_name & (length > 3)), common, _letters(token), 1)
        return pairs.filter(ratio >= _WITHOUT_DICTIONARY)["token"]

    right, unlisted = words.filter(listed), words.filter(~listed)
    bare = token.str.replace_all("'", "", literal=True)
    # "Im" has a capital and is no name, while "iPhones" is one and is no "iPhone's".
    contractions = _pairs(unlisted, right.filter(token.str.contains("'")), bare, 1).filter(
        (ratio >= _APOSTROPHE_LEFT_OFF) & ~(is_name & other.str.ends_with("'s"))
    )
    suspects = unlisted.filter(~is_name & (length > 2))
    needed = (
        pl.when(_letters(token) == _letters(other)).then(_SWAPPED_OR_DOUBLED)
        .when(_undoubled(token) == _undoubled(other)).then(_SWAPPED_OR_DOUBLED)
        .when(_skeleton(token, language) == _skeleton(other, language)).then(_VOWELS)
        .otherwise(_ANY_SLIP)
    ) * length.replace_strict(_SHORT_WORD, default=1)  # fmt: skip
    one_slip = _pairs(_shortened(suspects), _shortened(right), pl.col("rest"), 1)
    two_slips = _pairs(suspects.filter(length > 6), right, _skeleton(token, language), 2)
    wrong = pl.concat([one_slip.filter(ratio >= needed), two_slips.filter(ratio >= _TWO_SLIPS)])
    # A dictionary lacks many plurals and borrowed accents of words that it has.
    wrong = wrong.filter(_stem(token) != _stem(other))
    return pl.concat([contractions["token"], wrong["token"]]).unique()


def _pairs(suspects: pl.DataFrame, right: pl.DataFrame, key: pl.Expr, slips: int) -> pl.DataFrame:
    """Each suspect with each commoner word that has its key and is so many slips away."""
    left, right = (
        t.select("token", "weight", "capital", key=key.hash()) for t in (suspects, right)
    )
    pairs = left.join(right, on="key").filter(pl.col("weight_right") >= pl.col("weight"))
    distances = process.cpdist(
        pairs["token"].to_list(), pairs["token_right"].to_list(), scorer=OSA.distance
    )
    return pairs.filter(pl.Series(distances == slips, dtype=pl.Boolean))


def _shortened(words: pl.DataFrame) -> pl.DataFrame:
    """Each word whole, and less each letter. Words one slip apart have a `rest` in common."""
    token, place = pl.col("token"), pl.col("place")
    return (
        words.with_columns(place=pl.int_ranges(token.str.len_chars() + 1))
        .explode("place", empty_as_null=False)
        .with_columns(rest=token.str.head(place) + token.str.slice(place + 1))
    )


def _skeleton(words: pl.Expr, language: Language) -> pl.Expr:
    """The first letter and the consonants, which poor spellers mostly get right."""
    consonants = words.str.slice(1).str.replace_all(f"[{language.vowels}]", "")
    return words.str.head(1) + _undoubled(consonants)


def _stem(words: pl.Expr) -> pl.Expr:
    return words.str.normalize("NFD").str.replace_all(r"\p{M}|'?s$", "")


def _letters(words: pl.Expr) -> pl.Expr:
    return words.str.split("").list.sort().list.join("")


def _undoubled(words: pl.Expr) -> pl.Expr:
    return words.str.replace_many({2 * letter: letter for letter in ascii_lowercase})
