"""From another tool's probabilities or counts to a model."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from foreword.language import get_language
from foreword.text import END, MARKS, PLACEHOLDERS, START, UNKNOWN, Tokeniser, get_tokeniser
from foreword_loader.arrays import Floats, Ints
from foreword_loader.count_import.blocks import CountBlocks
from foreword_loader.count_import.partitions import count_imported
from foreword_loader.formats import NgramTables, open_model
from foreword_loader.modelling.fitting import Estimates, Model, fit
from foreword_loader.modelling.given import from_probabilities
from foreword_loader.modelling.smoothing import SMOOTHINGS
from foreword_loader.settings import Settings
from foreword_loader.words.vocabulary import Numbering, choose_vocabulary
from foreword_loader.workspace import Workspace

# Of --memory, with room to spare for the interpreter and for the finished model.
_BYTES_PER_SPELLING = 2500
_BYTES_PER_PARTITION_ROW = 1000


def import_model(paths: Sequence[str], out: Path, settings: Settings) -> Model:
    """Orders above the settings' are left out."""
    workspace = Workspace(settings.memory, settings.scratch or out.parent)
    with open_model(paths) as given:
        if isinstance(given, NgramTables):
            model = _from_probabilities(given, settings, workspace)
        else:
            model = _from_counts(given, settings, workspace)
    model.write(out)
    return model


def _from_probabilities(tables: NgramTables, settings: Settings, workspace: Workspace) -> Model:
    orders = tables.orders[: settings.order]
    while len(orders) > 1 and not len(orders[-1].ids):
        orders = orders[:-1]
    tables = NgramTables(tables.words, orders)
    count = _frequencies(tables)
    words = _number(tables.words, count, _inside(tables, count), settings)
    unigrams, levels = from_probabilities(tables, words)
    description = settings.describe(len(levels) + 1, "imported")
    estimates = Estimates(unigrams, 1, lambda _: levels)
    return fit(estimates, words.vocabulary, description, settings.budget, workspace)


def _from_counts(tables: Iterable[NgramTables], settings: Settings, workspace: Workspace) -> Model:
    with workspace.scratch() as scratch:
        blocks = CountBlocks(tables, scratch)
        common = blocks.commonest_words(settings.memory // _BYTES_PER_SPELLING)
        count, inside = common["count"].to_numpy(), common["inside"].to_numpy()
        words = _number(common["word"], count, inside, settings)
        # If all the n-grams are too long, shorter ones are worked out from their ends.
        longest = max((n for n in blocks.orders if n <= settings.order), default=max(blocks.orders))
        order = min(longest, settings.order)

        def ngrams() -> Iterator[tuple[Ints, Floats]]:
            numbered = blocks.ngrams(common["hash"].to_numpy(), words.numbers, words.unknown)
            return ((ids[:, -order:], value) for ids, value in numbered if ids.shape[1] <= longest)

        counts = count_imported(
            ngrams,
            order=order,
            start=words.start,
            size=words.size,
            most_rows=settings.memory // _BYTES_PER_PARTITION_ROW,
            scratch=scratch,
        )
        smoothing = SMOOTHINGS[settings.smoothing](counts.unigrams, counts.tallies, words.start)
        estimates = Estimates(
            smoothing.unigrams,
            counts.partitions,
            lambda number: smoothing.estimate(counts.partition(number)),
        )
        description = settings.describe(order, settings.smoothing)
        return fit(estimates, words.vocabulary, description, settings.budget, workspace)


def _number(words: Iterable[str], count: Floats, inside: Floats, settings: Settings) -> Numbering:
    tokeniser = get_tokeniser(get_language(settings.language))
    pieces = pl.DataFrame(
        (_token(word, tokeniser) for word in words),
        schema={"token": pl.String, "spelling": pl.String},
        orient="row",
    )
    return choose_vocabulary(
        pieces.with_columns(count=count, weight=count, inside=inside), settings
    )


def _token(word: str, tokeniser: Tokeniser) -> tuple[str, str]:
    """What our rules make of another tool's word. One that they would split is only context."""
    if word.lower() in PLACEHOLDERS or word in MARKS:
        return word.lower(), ""
    tokens = tokeniser.chunk_tokens(word, True)
    for token, _ in tokens:
        if token in PLACEHOLDERS and token not in (START, END):
            return token, ""
    if len(tokens) == 1:
        return (".", "") if tokens[0][0] == START else tokens[0]
    return tokeniser.language.case.fold(word.replace("\n", " ")) if tokens else UNKNOWN, ""


def _frequencies(tables: NgramTables) -> Floats:
    """About how often each word occurs, with the rarest taken as once."""
    size = len(tables.words)
    unigrams = tables.orders[0]
    probability = np.bincount(unigrams.ids[:, 0], 10.0 ** unigrams.value.astype(float), size)
    relative: Floats = probability / probability[probability > 1e-12].min(initial=1)
    return np.maximum(relative, 1)


def _inside(tables: NgramTables, weight: Floats) -> Floats:
    """The same in mid-sentence: by the bigrams that begin with a word, if there are any."""
    if len(tables.orders) < 2 or not len(tables.orders[1].ids):
        return weight
    bigrams = tables.orders[1]
    follows_word = np.array([word[-1:].isalpha() for word in tables.words]).take(bigrams.ids[:, 0])
    return np.bincount(bigrams.ids[:, 1], follows_word, len(weight)).astype(float)
