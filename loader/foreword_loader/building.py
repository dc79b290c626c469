"""From a corpus to a model."""

import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from foreword.corpus import CorpusFile, Selection
from foreword.errors import ForewordError
from foreword.language import get_language
from foreword.text import get_tokeniser
from foreword_loader.base.model import Base
from foreword_loader.base.overlay import Overlay
from foreword_loader.base.weight import LineSample
from foreword_loader.counting.ngrams import CountedText, count_text
from foreword_loader.counting.sources import SourceLog
from foreword_loader.counting.tokens import tokenise
from foreword_loader.counting.withholding import require_sources
from foreword_loader.modelling.fitting import Model, fit, require_budget
from foreword_loader.settings import Settings
from foreword_loader.texts import read_texts
from foreword_loader.words.dictionary import read_dictionary
from foreword_loader.workspace import Workspace

# A corpus of more tokens would not miss the lines set aside, and is not counted again with them.
_SMALL_CORPUS = 5_000_000
_COPIES_NOT_MISSED = 2


@dataclass(frozen=True)
class Trial:
    """A model made without some lines of the corpus, to be tested on them."""

    model: Path  # It lasts only as long as the call that it is given to.
    base: Path
    lines: list[str]
    base_weight: float  # 0 if the base was left out.


def build(
    files: Sequence[CorpusFile],
    out: Path,
    settings: Settings,
    selection: Selection | None = None,
    hold_out: Callable[[pl.Series], None] | None = None,
    *,
    variants: Mapping[Path, Settings] | None = None,
    test: Callable[[Trial], None] | None = None,
) -> Model:
    """Writes the model to `out`. `hold_out` is given the lines that `selection` holds out.

    `test` is called if a base's weight was fitted. `variants` are more models to write from the
    same counts and vocabulary, which differ in smoothing or have a smaller budget.
    """
    language = get_language(settings.language)
    workspace = Workspace(settings.memory, settings.scratch or out.parent)
    dictionary = read_dictionary(language, settings.dictionary)["token"].sort().to_list()
    require_budget(settings.budget, dictionary)
    base = Base(settings.base, language) if settings.base else None
    log, sample = SourceLog(), LineSample()

    def watch(_: int, messages: pl.DataFrame) -> None:
        log.watch(messages)
        if base:
            sample.watch(messages)

    def write(text: CountedText, weight: float) -> Model:
        for path, chosen in {**(variants or {}), out: settings}.items():
            model = _model(text, base, weight, chosen, workspace)
            model.write(path)
        return model

    texts = read_texts(files, workspace.block_bytes, selection or Selection(), hold_out, watch)
    with workspace.scratch() as scratch:
        corpus = tokenise(texts, get_tokeniser(language), workspace, scratch)
        sources = log.sources(corpus, workspace)
        if sources.count and not log.named and any(file.columns.source for file in files):
            raise ForewordError("--source-column needs a table, and this corpus is plain text.")
        require_sources(sources, settings.min_sources, base is not None)
        is_small = corpus.pieces["count"].sum() < _SMALL_CORPUS
        aside = sample.set_aside(sources, math.inf if is_small else _COPIES_NOT_MISSED)

        weight = 0.5
        if base and aside.texts:
            rest = corpus.without(aside.lines)
            with count_text(rest, sources, base, settings, workspace) as text:
                weight = Overlay(text, base, settings).fit_weight(aside.texts, workspace)
                if not is_small:
                    model = write(text, weight)
                    if test:
                        test(Trial(out, base.file.path, aside.texts, weight))
                    return model
                if test:
                    with tempfile.TemporaryDirectory(dir=workspace.folder) as folder:
                        path = Path(folder) / "trial.fwd"
                        _model(text, base, weight, settings, workspace).write(path)
                        test(Trial(path, base.file.path, aside.texts, weight))
        with count_text(corpus, sources, base, settings, workspace) as text:
            return write(text, weight)


def _model(
    text: CountedText, base: Base | None, weight: float, settings: Settings, workspace: Workspace
) -> Model:
    if base and weight:
        overlay = Overlay(text, base, settings)
        estimates, vocabulary = overlay.estimates(weight), overlay.vocabulary
    else:
        estimates, vocabulary = text.estimates(settings.smoothing), text.words.vocabulary
    description = settings.describe(settings.order, settings.smoothing, text.length)
    model = fit(estimates, vocabulary, description, settings.budget, workspace)
    if model.whole and text.with_singles:
        return _model(text.with_singles(), base, weight, settings, workspace)
    return model
