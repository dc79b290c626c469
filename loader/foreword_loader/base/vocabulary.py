"""One vocabulary from a corpus's and a base's."""

from array import array
from dataclasses import dataclass

import numpy as np
import polars as pl

from foreword.model.header import Trait, Vocabulary
from foreword.text import MARKS, PLACEHOLDERS
from foreword_loader.arrays import Ints
from foreword_loader.base.model import Base
from foreword_loader.settings import Settings
from foreword_loader.words.forms import renumbered, with_forms
from foreword_loader.words.vocabulary import Numbering, words_for

_WORTH_OF_BASE = 3  # On how a word is written, the base counts as this many uses in mid-sentence.


@dataclass
class Merged:
    vocabulary: Vocabulary
    # For each token of the corpus and of the base, its number here, or -1.
    from_own: Ints
    from_base: Ints


def merge_vocabularies(own: Numbering, base: Base, settings: Settings) -> Merged:
    """All of the corpus's tokens, and the base's likeliest, while the budget has room."""
    ours = _table(own.vocabulary).with_columns(inside=own.inside)
    theirs = _table(base.vocabulary).with_columns(probability=base.unigrams)
    token, traits = pl.col("token"), pl.col("traits")
    others = theirs.join(ours, on="token", how="anti").sort("probability", "token", descending=True)
    is_structure = token.is_in([*PLACEHOLDERS, *MARKS])
    room = 0 if settings.vocabulary else max(0, words_for(settings.budget) - own.size)
    added = pl.concat([others.filter(is_structure), others.filter(~is_structure).head(room)])

    inside = pl.col("inside")
    is_new = pl.col("traits_base").is_null()
    capital = (pl.col("capital") * inside + pl.col("capital_base") * _WORTH_OF_BASE) / (
        inside + _WORTH_OF_BASE
    )
    # The base has seen more of the language, but what it takes for a slip may be a name here.
    misspelt = pl.when(capital < 128).then(pl.col("traits_base") & Trait.MISSPELT).otherwise(0)
    known = (traits | pl.col("traits_base")) & (Trait.WORD | Trait.IN_DICTIONARY)
    listed = settings.vocabulary is not None
    ours = ours.join(theirs, on="token", how="left", suffix="_base").select(
        "token",
        spelling=pl.when(is_new | (inside >= _WORTH_OF_BASE) | listed).then("spelling")
        .otherwise("spelling_base"),
        traits=pl.when(is_new | listed).then(traits).otherwise(known | misspelt).cast(pl.UInt8),
        capital=pl.coalesce(capital.round(), "capital").cast(pl.UInt8),
    )  # fmt: skip
    table = pl.concat([ours, added.select(ours.columns)]).sort("token")

    # A word of the base for which there is no room is still spelt right.
    left_out = others.filter(traits & Trait.IN_DICTIONARY != 0)["token"]
    lists = (
        vocabulary.other_words.splitlines() for vocabulary in (own.vocabulary, base.vocabulary)
    )
    other_words = pl.concat([left_out, *(pl.Series(words, dtype=pl.String) for words in lists)])
    other_words = other_words.filter(~other_words.is_in(table["token"].implode()))
    vocabulary = Vocabulary(
        table["token"].to_list(),
        table["spelling"].to_list(),
        table["traits"].to_numpy().tobytes(),
        table["capital"].to_numpy().tobytes(),
        array("I"),
        "\n".join(other_words.unique().sort()),
    )
    from_own, from_base = (
        tokens.replace_strict(table["token"], np.arange(len(table)), default=-1).to_numpy()
        for tokens in (pl.Series(own.vocabulary.tokens), base.tokens)
    )
    forms = renumbered(own.vocabulary.forms, from_own), renumbered(base.vocabulary.forms, from_base)
    return Merged(with_forms(vocabulary, pl.concat(forms)), from_own, from_base)


def _table(vocabulary: Vocabulary) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "token": vocabulary.tokens,
            "spelling": vocabulary.spellings,
            "traits": np.frombuffer(vocabulary.traits, np.uint8),
            "capital": np.frombuffer(vocabulary.capitals, np.uint8),
        }
    )
