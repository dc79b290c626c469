"""Misspellings that are common enough in a corpus to have entered its vocabulary."""

import math
from string import ascii_lowercase

import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from foreword.language import Language
from foreword_loader.words.frequencies import general_frequencies

# How many times commoner than a suspect the right word must be. The likelier a kind of slip is,
# the more of a suspect's uses it can explain.
_APOSTROPHE_LEFT_OFF = 1
_SWAPPED_OR_DOUBLED = 1.5
_VOWELS = 4
_TWO_SLIPS = 15
_ANY_SLIP = 150
_SHORT_WORD = {3: 40, 4: 5}  # These multiply the others: "lol" has many innocent neighbours.
_WITHOUT_DICTIONARY = 30
# Among people at large, a word this much commoner leaves little doubt, even of a short suspect.
_FAR_COMMONER, _AND_IN_THE_CORPUS = 1000, 20
_RIVAL = 25  # Within this ratio among people at large, both spellings are in use.
# What no list has, and makes up less of a corpus than this, is a slip or words run together.
_STRAY = 1e-7
_AT_A_TIME = 25_000  # Suspects. Each becomes a row for every letter that it has.
_SHORTEST_DRAWN_OUT = 4  # Letters. A shorter word that ends with two alike may be initials.
_COMPARED = ("token", "weight", "capital", "frequency")


def find_misspellings(words: pl.DataFrame, language: Language) -> pl.Series:
    """The tokens close to a far commoner word, that are neither listed words nor names.

    `words` has `token`, `weight`, `listed` and `capital`. Without a dictionary, a rare inflection
    looks just like a slip, so only swapped letters count.
    """
    token, other = pl.col("token"), pl.col("token_right")
    listed, is_name = pl.col("listed").is_not_null(), pl.col("capital") >= 0.5
    ratio = pl.col("weight_right") / pl.col("weight")
    general_ratio = pl.col("frequency_right") / pl.col("frequency")
    length = token.str.len_chars()
    general = general_frequencies(language)
    words = words.filter(~token.str.contains(r"\d")).join(general, on="token", how="left")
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
    needed = pl.min_horizontal(
        needed, pl.when(general_ratio >= _FAR_COMMONER).then(_AND_IN_THE_CORPUS)
    )
    rests = _shortened(right)
    one_slip = pl.concat(
        _pairs(_shortened(suspects.slice(at, _AT_A_TIME)), rests, pl.col("rest"), 1)
        for at in range(0, len(suspects) + 1, _AT_A_TIME)
    )
    two_slips = _pairs(suspects.filter(length > 6), right, _skeleton(token, language), 2)
    wrong = pl.concat([one_slip.filter(ratio >= needed), two_slips.filter(ratio >= _TWO_SLIPS)])
    # A dictionary lacks many plurals and borrowed accents of words that it has.
    wrong = wrong.filter(_stem(token) != _stem(other), general_ratio.fill_null(math.inf) > _RIVAL)
    found = [contractions["token"], wrong["token"]]
    if len(general):
        found.append(_junk(unlisted.filter(pl.col("frequency").is_null()), words, is_name))
    return pl.concat(found).unique()


def _junk(unheard_of: pl.DataFrame, words: pl.DataFrame, is_name: pl.Expr) -> pl.Series:
    """Of the words that no list has, the very rare, and those drawn out like "goodmorningg"."""
    token = pl.col("token")
    is_stray = ~is_name & (pl.col("weight") < _STRAY * words["weight"].to_numpy().sum())
    known = words.filter(pl.col("frequency").is_not_null())["token"]
    last = token.str.tail(1)
    shortened = token.str.strip_chars_end(last) + last
    is_drawn_out = shortened.is_in(known.implode()) & (
        shortened.str.len_chars() >= _SHORTEST_DRAWN_OUT
    )
    return unheard_of.filter(is_stray | is_drawn_out)["token"]


def _pairs(suspects: pl.DataFrame, right: pl.DataFrame, key: pl.Expr, slips: int) -> pl.DataFrame:
    """Each suspect with each commoner word that has its key and is so many slips away."""
    left, right = (t.select(*_COMPARED, key=key.hash()) for t in (suspects, right))
    pairs = left.join(right, on="key").filter(pl.col("weight_right") >= pl.col("weight"))
    distances = process.cpdist(
        pairs["token"].to_list(), pairs["token_right"].to_list(), scorer=OSA.distance
    )
    return pairs.filter(pl.Series(distances == slips, dtype=pl.Boolean))


def _shortened(words: pl.DataFrame) -> pl.DataFrame:
    """Each word whole, and less each letter. Words one slip apart have a `rest` in common."""
    token, place = pl.col("token"), pl.col("place")
    return (
        words.select(*_COMPARED, place=pl.int_ranges(token.str.len_chars() + 1))
        .explode("place", empty_as_null=False)
        .select(*_COMPARED, rest=(token.str.head(place) + token.str.slice(place + 1)).hash())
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
