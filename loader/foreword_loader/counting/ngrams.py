"""The steps from a tokenised corpus to its vocabulary and its counts."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from foreword.language import get_language
from foreword_loader.arrays import Ints
from foreword_loader.base.model import Base
from foreword_loader.counting.corpus_counts import CorpusCounts, count_corpus
from foreword_loader.counting.partitions import partition_records
from foreword_loader.counting.sources import Sources
from foreword_loader.counting.spellings import count_unusual, learn_forms
from foreword_loader.counting.tokens import TokenisedCorpus
from foreword_loader.counting.withholding import withhold
from foreword_loader.modelling.fitting import Estimates, require_budget
from foreword_loader.modelling.smoothing import SMOOTHINGS
from foreword_loader.settings import Settings
from foreword_loader.words.forms import with_forms
from foreword_loader.words.vocabulary import Numbering, choose_vocabulary
from foreword_loader.workspace import Workspace

# Bigrams and repeated n-grams take at least about this much Redis for each token of a corpus. Where
# that fills the budget, longer n-grams seen once have no chance, and need not be listed.
_REPEATED_BYTES_PER_TOKEN = 1.8


@dataclass
class CountedText:
    length: int  # In words.
    words: Numbering
    counts: CorpusCounts
    first_words: Ints  # Where the range of each partition begins.
    # Counts again, if n-grams seen once were left unlisted only to save time.
    with_singles: Callable[[], CountedText] | None = None

    def estimates(self, smoothing: str) -> Estimates:
        counts = self.counts
        estimator = SMOOTHINGS[smoothing](counts.unigrams, counts.tallies, self.words.start)
        return Estimates(
            estimator.unigrams,
            len(counts.partitions),
            lambda number: estimator.estimate(counts.partition(number)),
        )


@contextmanager
def count_text(
    corpus: TokenisedCorpus,
    sources: Sources,
    base: Base | None,
    settings: Settings,
    workspace: Workspace,
) -> Iterator[CountedText]:
    """The counts are on disk, until the block ends."""
    is_word = (pl.col("spelling") != "") & ~pl.col("token").str.starts_with("<")
    length = int(corpus.pieces.filter(is_word)["count"].sum())
    language, min_sources = get_language(settings.language), settings.min_sources
    corpus = withhold(corpus, sources, min_sources, language, base, workspace)
    words = choose_vocabulary(corpus.pieces, settings)
    require_budget(settings.budget, words.vocabulary.tokens, words.vocabulary.other_words.split())
    is_short = int(corpus.pieces["count"].sum()) * _REPEATED_BYTES_PER_TOKEN < settings.budget

    with workspace.scratch() as scratch, ThreadPoolExecutor(1) as beside:
        # Much of this runs on one core, so it shares the time of the next step.
        unusual = beside.submit(count_unusual, corpus, words, sources.of_line, min_sources)
        records = partition_records(
            corpus,
            words.numbers,
            start=words.start,
            end=words.end,
            size=words.size,
            order=settings.order,
            workspace=workspace,
            scratch=scratch,
            sources=sources.of_line,
            min_sources=min_sources,
        )
        del corpus  # With millions of distinct words, its table is a large part of the memory.
        words = replace(words, unusual=pl.Series())
        count = partial(
            count_corpus,
            records,
            start=words.start,
            size=words.size,
            workspace=workspace,
            scratch=scratch,
        )
        counts = count(list_singles=is_short)
        forms = learn_forms(unusual.result(), counts, words, workspace)
        words = replace(words, vocabulary=with_forms(words.vocabulary, forms))
        text = CountedText(length, words, counts, records.first_words)
        if is_short or settings.order == 2 or min_sources > 1:
            yield text
        else:
            yield replace(text, with_singles=lambda: replace(text, counts=count(list_singles=True)))
