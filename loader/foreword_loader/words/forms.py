"""Spellings that depend on the words before: "I may" and "in May", "wir essen" and "das Essen"."""

from array import array
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from foreword.language import Language
from foreword.model.header import ANY_WORD, Forms, Trait, Vocabulary
from foreword.model.pages import MAX_WORD_BITS
from foreword.text import get_tokeniser
from foreword_loader.arrays import Ints

_SCHEMA = {"key": pl.Int64, "spelling": pl.String}


def pack(word: Ints, previous: Ints, older: Ints | int = ANY_WORD) -> Ints:
    """Keys as `Forms` has them."""
    keys: Ints = (word.astype(np.int64) << MAX_WORD_BITS | previous) << MAX_WORD_BITS | older
    return keys


def with_forms(vocabulary: Vocabulary, forms: pl.DataFrame) -> Vocabulary:
    """With these forms in place of its own. They have `key` and `spelling`; of two, the first."""
    forms = forms.unique("key", keep="first").sort("key")
    keys, spellings = forms["key"].to_numpy(), forms["spelling"]
    traits = np.frombuffer(vocabulary.traits, np.uint8) & ~np.uint8(Trait.HAS_FORMS)
    traits[keys >> 2 * MAX_WORD_BITS] |= np.uint8(Trait.HAS_FORMS)
    choices = (spellings.rank("dense") - 1).cast(pl.UInt32).to_numpy()
    stored = Forms(
        array("Q", keys.tobytes()),
        array("I", choices.tobytes()),
        spellings.unique().sort().to_list(),
    )
    return replace(vocabulary, traits=traits.tobytes(), forms=stored)


def renumbered(forms: Forms, numbers: Ints) -> pl.DataFrame:
    """The forms in a vocabulary that gives their tokens these numbers, or -1 if it lacks them."""
    new = np.full(ANY_WORD + 1, ANY_WORD, np.int64)
    new[: len(numbers)] = numbers
    old = np.array(forms.keys, np.int64)
    keys = pack(*(new.take(old >> place * MAX_WORD_BITS & ANY_WORD) for place in (2, 1, 0)))
    spellings = pl.Series(forms.spellings, dtype=pl.String).gather(np.array(forms.choices))
    return pl.DataFrame({"key": keys, "spelling": spellings}).filter(keys >= 0)


def with_phrases(vocabulary: Vocabulary, phrases: Iterable[str], language: Language) -> Vocabulary:
    """Spells the last word of each phrase as it is there, after the one or two words before it."""
    tokeniser = get_tokeniser(language)
    rows = []
    for phrase in phrases:
        tokens = tokeniser.tokens(phrase)[-3:]
        numbers = [vocabulary.find(token) for token, _ in reversed(tokens)]
        if len(numbers) > 1 and min(numbers) >= 0:
            rows.append((*(*numbers, ANY_WORD)[:3], tokens[-1][1]))
    if not rows:
        return vocabulary
    *columns, spellings = zip(*rows, strict=True)
    given = pl.DataFrame([pack(*map(np.array, columns)), spellings], _SCHEMA, orient="col")
    own = renumbered(vocabulary.forms, np.arange(len(vocabulary.tokens)))
    return with_forms(vocabulary, pl.concat([given, own]))
