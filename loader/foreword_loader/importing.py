"""From another tool's probabilities or counts to a model. The tables are held in memory."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from foreword.language import get_language
from foreword.text import END, MARKS, PLACEHOLDERS, START, UNKNOWN, Tokeniser, get_tokeniser
from foreword_loader.arrays import Floats
from foreword_loader.formats import NgramTables
from foreword_loader.modelling.fitting import Estimates, Model, fit
from foreword_loader.modelling.given import from_counts, from_probabilities
from foreword_loader.modelling.smoothing import SMOOTHINGS
from foreword_loader.settings import Settings
from foreword_loader.words.forms import with_phrases
from foreword_loader.words.vocabulary import choose_vocabulary
from foreword_loader.workspace import Workspace


def import_model(
    tables: NgramTables,
    kind: str,
    out: Path,
    settings: Settings,
    unlisted_are_names: bool = False,
    cased_phrases: Iterable[str] = (),
) -> Model:
    """`kind` is "counts" or "probabilities". Orders above the settings' are left out.

    Each of `cased_phrases`, such as "in May", shows how its last word is spelt after the others.
    """
    orders = tables.orders[: settings.order]
    if kind == "counts" and not any(len(ngrams.ids) for ngrams in orders):
        orders = tables.orders  # Shorter n-grams are worked out from longer ones.
    while len(orders) > 1 and not len(orders[-1].ids):
        orders = orders[:-1]
    tables = NgramTables(tables.words, orders)
    weight = _frequencies(tables, kind)
    tokeniser = get_tokeniser(get_language(settings.language))
    pieces = pl.DataFrame(
        [_token(word, tokeniser) for word in tables.words],
        schema={"token": pl.String, "spelling": pl.String},
        orient="row",
    ).with_columns(count=weight, weight=weight, inside=_inside(tables, weight, kind))
    words = choose_vocabulary(pieces, settings, unlisted_are_names)

    if kind == "counts":
        name = settings.smoothing
        unigram_counts, counts, tallies = from_counts(tables, words, settings.order)
        smoothing = SMOOTHINGS[name](unigram_counts, tallies, words.start)
        unigrams, levels = smoothing.unigrams, smoothing.estimate(counts)
    else:
        name = "imported"
        unigrams, levels = from_probabilities(tables, words)
    model = fit(
        Estimates(unigrams, 1, lambda _: levels),
        with_phrases(words.vocabulary, cased_phrases, tokeniser.language),
        settings.describe(len(levels) + 1, name),
        settings.budget,
        Workspace(settings.memory, out.parent),
    )
    model.write(out)
    return model


def _token(word: str, tokeniser: Tokeniser) -> tuple[str, str]:
    """What our rules make of another tool's word. One that they would split is only context."""
    if word.lower() in PLACEHOLDERS or word in MARKS:
        return word.lower(), ""
    tokens = [tokeniser.token(word)] if word.isalpha() else tokeniser.tokens(word + " ")
    for token, _ in tokens:
        if token in PLACEHOLDERS and token not in (START, END):
            return token, ""
    if len(tokens) == 1:
        return (".", "") if tokens[0][0] == START else tokens[0]
    return tokeniser.language.fold(word.replace("\n", " ")) if tokens else UNKNOWN, ""


def _frequencies(tables: NgramTables, kind: str) -> Floats:
    """About how often each word occurs; for probabilities, with the rarest taken as once."""
    size = len(tables.words)
    if kind == "counts":
        places = (np.bincount(at, n.value, size) for n in tables.orders for at in n.ids.T)
        most: Floats = np.max(list(places), axis=0)
        return np.maximum(most, 1)
    unigrams = tables.orders[0]
    probability = np.bincount(unigrams.ids[:, 0], 10.0 ** unigrams.value.astype(float), size)
    relative: Floats = probability / probability[probability > 1e-12].min(initial=1)
    return np.maximum(relative, 1)


def _inside(tables: NgramTables, weight: Floats, kind: str) -> Floats:
    """The same in mid-sentence: by the bigrams that begin with a word, if there are any."""
    if len(tables.orders) < 2 or not len(tables.orders[1].ids):
        return weight
    bigrams = tables.orders[1]
    leads_on = np.array([word[-1:].isalpha() for word in tables.words]).take(bigrams.ids[:, 0])
    uses = bigrams.value if kind == "counts" else 1
    return np.bincount(bigrams.ids[:, 1], leads_on * uses, len(weight)).astype(float)
