"""From a corpus to a model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from foreword.corpus import CorpusFile, Selection, read_messages
from foreword.language import get_language
from foreword.progress import progress
from foreword.text import get_tokeniser
from foreword_loader.counting.corpus_counts import CorpusCounts, count_corpus
from foreword_loader.counting.partitions import Records, deal
from foreword_loader.counting.tokens import tokenise
from foreword_loader.modelling.fitting import Estimates, Model, fit
from foreword_loader.modelling.smoothing import SMOOTHINGS
from foreword_loader.settings import Settings
from foreword_loader.words.vocabulary import Numbering, choose_vocabulary
from foreword_loader.workspace import Scratch, Workspace

# Bigrams and repeated n-grams take at least about this much Redis for each token of a corpus. Where
# that fills the budget, longer n-grams seen once have no chance, and need not be listed.
_REPEATED_BYTES_PER_TOKEN = 1.8


def build(
    sources: Sequence[CorpusFile],
    out: Path,
    settings: Settings,
    selection: Selection | None = None,
    hold_out: Callable[[pl.Series], None] | None = None,
    variants: Mapping[Path, Settings] | None = None,
) -> Model:
    """Writes the model to `out`. `hold_out` is given the lines that `selection` sets aside.

    `variants` are more models to write from the same counts and vocabulary, which differ in
    smoothing or have a smaller budget. The last one written is returned.
    """
    workspace = Workspace(settings.memory, settings.scratch or out.parent)
    texts = read_texts(sources, workspace.block_bytes, selection or Selection(), hold_out)
    with workspace.scratch() as record_space, workspace.scratch() as count_space:
        words, records, tokens = _sorted_records(texts, settings, workspace, record_space)
        list_singles = tokens * _REPEATED_BYTES_PER_TOKEN < settings.budget or settings.order == 2
        count = partial(
            count_corpus,
            records,
            start=words.start,
            size=words.size,
            workspace=workspace,
            scratch=count_space,
        )
        counts = count(list_singles=list_singles)
        for path, chosen in {out: settings, **(variants or {})}.items():
            model = _model(counts, words, chosen, workspace)
            if model.whole and not list_singles:
                model = _model(count(list_singles=True), words, chosen, workspace)
            model.write(path)
    return model


def _sorted_records(
    texts: Iterator[tuple[pl.Series, float]],
    settings: Settings,
    workspace: Workspace,
    scratch: Scratch,
) -> tuple[Numbering, Records, float]:
    """The vocabulary, the records, and how many tokens there are."""
    with workspace.scratch() as token_space:
        corpus = tokenise(
            texts, get_tokeniser(get_language(settings.language)), workspace, token_space
        )
        words = choose_vocabulary(corpus.pieces, settings)
        records = deal(
            corpus,
            words.numbers,
            start=words.start,
            end=words.end,
            size=words.size,
            order=settings.order,
            workspace=workspace,
            scratch=scratch,
        )
    return words, records, float(corpus.pieces["count"].sum())


def read_texts(
    sources: Sequence[CorpusFile],
    block_bytes: int,
    selection: Selection,
    hold_out: Callable[[pl.Series], None] | None = None,
    watch: Callable[[int, pl.Series], None] | None = None,
) -> Iterator[tuple[pl.Series, float]]:
    """Blocks of training lines with their weights. Small files share a block.

    `watch` is shown the lines of the coming block, and no others, with their source's number.
    """
    sizes = [source.size for source in sources]
    pending: list[pl.Series] = []
    weight, pending_bytes, line = 1.0, 0, 0
    with progress("Reading", None if None in sizes else sum(filter(None, sizes))) as bar:

        def advance(done: int) -> None:
            bar.update(done)

        for number, source in enumerate(sources):
            for lines in read_messages(source, block_bytes=block_bytes, advance=advance):
                training, held_out = (part["line"] for part in selection.split(lines, line))
                line += len(lines)
                if hold_out and len(held_out):
                    hold_out(held_out)
                if pending and (source.weight != weight or pending_bytes > block_bytes / 2):
                    yield pl.concat(pending), weight
                    pending, pending_bytes = [], 0
                if len(training):
                    if watch:
                        watch(number, training)
                    pending.append(training)
                    weight = source.weight
                    pending_bytes += int(training.str.len_bytes().sum()) + len(training)
        if pending:
            yield pl.concat(pending), weight


def _model(
    counts: CorpusCounts, words: Numbering, settings: Settings, workspace: Workspace
) -> Model:
    smoothing = SMOOTHINGS[settings.smoothing](counts.unigrams, counts.tallies, words.start)
    estimates = Estimates(
        smoothing.unigrams,
        len(counts.partitions),
        lambda number: smoothing.estimate(counts.partition(number)),
    )
    description = settings.describe(settings.order, settings.smoothing)
    return fit(estimates, words.vocabulary, description, settings.budget, workspace)
