"""What can be said from the counts of words alone. Tables have `token` and `count`, by rank."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import regex
import Stemmer

from foreword.block_list import BlockList
from foreword.language import Language
from foreword_loader.arrays import Ints

_QUANTILES = (0.25, 0.5, 0.75, 0.9, 0.99, 1.0)
_COVERED_PERCENTAGES = (50, 90, 95, 99)
_CURVE_POINTS = 160

_DIGIT_WORDS = 40
_OF_A_SERIES = 2
# Shorthand has one digit, for its sound. That rules out phone numbers and most codes, and the few
# letters allowed before it rule out the likes of "password1".
_SHORTHAND_SHAPE = r"^\p{L}{0,5}[1-9]\p{L}{0,8}$"
_AS_LETTERS = str.maketrans("13457", "ieast")


@dataclass
class Band:
    least: int
    most: int
    words: int  # How many distinct words have a count from the least to the most.


@dataclass
class Quantile:
    share: float
    count: int


@dataclass
class Rank:
    rank: int
    count: int
    coverage: float  # The share of the text that the words up to this rank make up.


@dataclass
class Coverage:
    share: float
    words: int


@dataclass
class Frequencies:
    histogram: list[Band]
    quantiles: list[Quantile]
    ranks: list[Rank]  # Evenly spread on a logarithmic scale.
    coverage: list[Coverage]


@dataclass
class DigitWord:
    text: str
    count: int
    shorthand_for: str | None


@dataclass
class InDictionary:
    words: int
    share_of_vocabulary: float
    share_of_text: float


@dataclass
class Stemming:
    stems: int
    shrinks_by: float


def frequencies(counts: Ints) -> Frequencies:
    covered = counts.cumsum()
    total = int(covered[-1])
    bands = np.bincount(np.frexp(counts)[1] - 1).tolist()
    quantiles = np.quantile(counts, _QUANTILES, method="inverted_cdf").tolist()
    ranks = np.unique(np.geomspace(1, len(counts), _CURVE_POINTS).round().astype(int)).tolist()
    return Frequencies(
        [Band(2**power, 2 ** (power + 1) - 1, words) for power, words in enumerate(bands)],
        [Quantile(share, int(count)) for share, count in zip(_QUANTILES, quantiles, strict=True)],
        [Rank(rank, int(counts[rank - 1]), int(covered[rank - 1]) / total) for rank in ranks],
        [
            Coverage(percentage / 100, int((covered * 100).searchsorted(percentage * total)) + 1)
            for percentage in _COVERED_PERCENTAGES
        ],
    )


def digit_words(with_digits: pl.DataFrame, language: Language) -> list[DigitWord]:
    """Those in the shorthand table, and those that recur and look as if they might belong there."""
    token = pl.col("token")
    is_known = token.is_in(list(language.shorthand))
    shaped = with_digits.filter(
        is_known | (token.str.contains(_SHORTHAND_SHAPE) & (pl.col("count") > 1))
    )
    # Otherwise 4th to 9th and 1pm to 9pm would fill the list.
    place_in_series = pl.int_range(pl.len()).over(token.str.replace(r"\d", "#"))
    blocks = BlockList(language).blocks
    found: list[DigitWord] = []
    for text, count in shaped.filter(is_known | (place_in_series < _OF_A_SERIES)).iter_rows():
        if not any(map(blocks, (text.translate(_AS_LETTERS), *regex.split(r"\d", text)))):
            found.append(DigitWord(text, count, language.shorthand.get(text)))
        if len(found) == _DIGIT_WORDS:
            break
    return found


def in_dictionary(words: pl.DataFrame, dictionary: pl.DataFrame) -> InDictionary | None:
    if dictionary.is_empty():
        return None
    listed = words.join(dictionary, on="token", how="semi")
    of_text = int(listed["count"].sum()) / int(words["count"].sum())
    return InDictionary(len(listed), len(listed) / len(words), of_text)


def stemming(words: pl.DataFrame, language: Language) -> Stemming | None:
    try:
        stemmer = Stemmer.Stemmer(language.code, 0)  # No word comes twice, so no cache.
    except KeyError:
        return None
    stems = len(set(stemmer.stemWords(words["token"].to_list())))
    return Stemming(stems, 1 - stems / len(words))
