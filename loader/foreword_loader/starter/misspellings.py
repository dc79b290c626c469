"""The misspellings that are common enough to be in a frequency list.

Outside English the dictionaries lack many inflections and most loans, so being close to a commoner
word is not enough: a word must differ from it in one of the ways in which people misspell.
"""

import re
from collections.abc import Callable, Iterator
from itertools import permutations
from unicodedata import normalize

import polars as pl

from foreword.language import Language
from foreword_loader.starter.lexicon import Lexicon
from foreword_loader.words.misspellings import find_misspellings

_SHORTEST = 5
_ENDING = 2  # Other letters here may be another inflection.
_RARER, _FAR_RARER = 0.3, 0.05  # Beside the right word.
_FOREIGN = 0.1  # What is this common in another language, beside this one, is a loan or a name.
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]")


def misspelt_among(
    words: pl.DataFrame, lexicon: Lexicon, is_vetted: Callable[[str], bool]
) -> set[str]:
    """`words` has the columns that `find_misspellings` takes, with the commonest word first."""
    language, tokens = lexicon.language, words["token"].to_list()
    unlisted = words.filter(pl.col("listed").is_null())["token"]
    if language.dictionary:
        # What passes for a name is spared, unless it is a contraction with no apostrophe.
        vetted = pl.col("token").is_in(list(filter(is_vetted, unlisted)))
        words = words.with_columns(capital=pl.when(vetted).then(1.0).otherwise("capital"))
        found = set(find_misspellings(words, language))
        # The other word lists hold some misspellings themselves, and short names look like them.
        suspects = [t for t in tokens if len(t) > _SHORTEST and not lexicon.is_surely_right(t)]
    else:
        found = set(_with_wrong_accents(tokens, lexicon))
        suspects = [t for t in unlisted if len(t) >= _SHORTEST]
    slips = (token for token in suspects if _is_slip(token, lexicon))
    return {*found, *slips, *language.misspellings}


def _is_slip(token: str, lexicon: Lexicon) -> bool:
    other = "de" if lexicon.language.code == "en" else "en"
    if token not in lexicon.frequencies or lexicon.use_in(other, token) >= _FOREIGN:
        return False
    least = lexicon.frequencies[token] / _FAR_RARER
    return any(
        lexicon.frequencies.get(word, 0) >= least and lexicon.is_listed(word)
        for word in _perhaps_meant(token, lexicon.language)
    )


def _perhaps_meant(token: str, language: Language) -> Iterator[str]:
    """The word with a letter doubled or made single, two swapped, or one sound spelt otherwise."""
    for at in range(1, len(token) - _ENDING):
        start, letter, following, rest = token[:at], token[at], token[at + 1], token[at + 2 :]
        yield start + letter + token[at:]
        yield start + (letter if letter == following else following + letter) + rest
    for group in language.sound_alike:
        for written, meant in permutations(group.split("|"), 2):
            at = token.find(written)
            while 0 <= at < len(token) - _ENDING:
                yield token[:at] + meant + token[at + len(written) :]
                at = token.find(written, at + 1)


def _with_wrong_accents(tokens: list[str], lexicon: Lexicon) -> Iterator[str]:
    language = lexicon.language
    spelled_out = str.maketrans(dict(language.spelled_out))
    same = str.maketrans({a: b for a, b in language.variants.items() if len(a) == 1})
    commonest: dict[str, str] = {}
    for token in tokens:
        right = commonest.setdefault(_bare(token, language), token)
        commonest.setdefault(token.translate(spelled_out), token)
        if token.translate(same) != right.translate(same) and _stands_for(token, right, lexicon):
            yield token


def _bare(token: str, language: Language) -> str:
    """As it is typed on an English keyboard, which lacks even the language's own letters."""
    return _ACCENT.sub("", normalize("NFD", language.unaccented(token)))


def _stands_for(token: str, right: str, lexicon: Lexicon) -> bool:
    """Whether a word is a misspelling of a commoner one that has the same letters."""
    if token in lexicon.spoken or lexicon.is_surely_right(token):
        return False
    common, proper = lexicon.readings(token)
    share = lexicon.frequencies[token] / lexicon.frequencies[right]
    if _bare(token, lexicon.language) != token:  # An accent is seldom typed by mistake.
        return share < _FAR_RARER and not (common or proper) and lexicon.is_listed(right)
    if token != lexicon.language.unaccented(right) and (common or proper):
        return False  # A letter with a key of its own makes another word: "Mika" and "mikä".
    if common:
        # The lemmatiser gives a misspelling its right form, but does the same for some adverbs.
        return common == right and share < _RARER
    return lexicon.use_in("en", token) < 1 and (not proper or bool(lexicon.readings(right)[0]))
