"""From a corpus to its figures. Their fields are the JSON that `docs/explore.md` describes."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from foreword.corpus import CorpusFile, Selection
from foreword.language import get_language
from foreword_loader.arrays import Ints
from foreword_loader.counting.partitions import partition_records
from foreword_loader.counting.tokens import tokenise
from foreword_loader.exploring import words
from foreword_loader.exploring.cutoffs import Cutoff, size_cutoffs
from foreword_loader.exploring.files import Census, FileFigures
from foreword_loader.exploring.lexicon import (
    CONTENT,
    DECENT,
    TOKEN,
    WORD,
    DetailedTokeniser,
    Lexicon,
    make_lexicon,
)
from foreword_loader.exploring.markup import MarkupMeter
from foreword_loader.exploring.ngrams import Order, count_occurrences, count_orders
from foreword_loader.settings import Settings
from foreword_loader.texts import read_texts
from foreword_loader.words.dictionary import read_dictionary
from foreword_loader.workspace import Workspace

_FORMAT_VERSION = 1
_CLOUD_WORDS = 90


@dataclass
class Ngram:
    text: str
    count: int


@dataclass
class Repetition:
    """The last four are shares of the distinct n-grams."""

    occurrences: int
    distinct: int
    once: float
    twice: float
    three_times: float
    more: float


@dataclass
class OrderFigures:
    order: int
    words: Repetition  # N-grams of words with nothing between them.
    tokens: Repetition  # All that a model counts: punctuation, placeholders and sentence ends too.
    top: list[Ngram] | None
    top_without_stop_words: list[Ngram] | None


@dataclass
class Survey:
    version: int
    language: str
    sample: float
    has_block_list: bool
    markup_share: float
    files: list[FileFigures]
    total: FileFigures
    ngrams: list[OrderFigures]
    cloud: list[Ngram]
    frequencies: words.Frequencies
    cutoffs: list[Cutoff]
    digit_words: list[words.DigitWord]
    dictionary: words.InDictionary | None
    stemming: words.Stemming | None


def survey(
    sources: Sequence[CorpusFile], settings: Settings, selection: Selection | None = None
) -> Survey:
    """Of the settings, only the order, language, dictionary, memory and scratch folder matter."""
    selection = selection or Selection()
    language = get_language(settings.language)
    dictionary = read_dictionary(language, settings.dictionary)
    workspace = Workspace(settings.memory, settings.scratch or Path(tempfile.gettempdir()))
    census, markup = Census(sources), MarkupMeter()
    texts = census.follow(read_texts(sources, workspace.block_bytes, selection, watch=census.watch))
    with workspace.scratch() as record_space:
        with workspace.scratch() as token_space:
            corpus = tokenise(
                markup.follow(texts), DetailedTokeniser(language), workspace, token_space
            )
            lexicon = make_lexicon(corpus.pieces, language)
            census.count_words(corpus, lexicon, workspace)
            occurrences = count_occurrences(corpus, lexicon, settings.order, workspace)
            records = partition_records(
                corpus,
                lexicon.numbers,
                start=lexicon.start,
                end=lexicon.end,
                size=len(lexicon.tokens),
                order=settings.order,
                workspace=workspace,
                scratch=record_space,
            )
            del corpus
        orders = count_orders(records, lexicon, occurrences, workspace)
    in_cloud = lexicon.words.filter(lexicon.traits[: len(lexicon.words)] & CONTENT != 0)
    return Survey(
        version=_FORMAT_VERSION,
        language=language.code,
        sample=selection.sample,
        has_block_list=language.has_block_list,
        markup_share=markup.share,
        files=census.files,
        total=census.total(lexicon),
        ngrams=[_order_figures(n, order, lexicon) for n, order in enumerate(orders, 1)],
        cloud=[Ngram(*row) for row in in_cloud.head(_CLOUD_WORDS).iter_rows()],
        frequencies=words.frequencies(lexicon.words["count"].to_numpy()),
        cutoffs=size_cutoffs(orders, len(dictionary), selection.sample),
        digit_words=words.digit_words(lexicon.with_digits, language),
        dictionary=words.in_dictionary(lexicon.words, dictionary),
        stemming=words.stemming(lexicon.words, language),
    )


def _order_figures(n: int, order: Order, lexicon: Lexicon) -> OrderFigures:
    def spelt(rows: Ints) -> list[Ngram]:
        return [Ngram(" ".join(lexicon.tokens[row[1:]]), int(row[0])) for row in rows]

    def repetition(trait: int) -> Repetition:
        _, once, twice, three_times, *more = order.tallies[trait].tolist()
        parts = once, twice, three_times, sum(more)
        shares = (part / max(sum(parts), 1) for part in parts)
        return Repetition(order.occurrences[trait], sum(parts), *shares)

    top = {trait: spelt(rows) for trait, rows in order.top.items()}
    content = top.get(CONTENT) if lexicon.has_stop_words else None
    return OrderFigures(n, repetition(WORD), repetition(TOKEN), top.get(DECENT), content)
