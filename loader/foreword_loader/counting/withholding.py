"""Taking out of a corpus the words and spellings that too few sources hold."""

from dataclasses import replace

import numpy as np
import polars as pl

from foreword.errors import ForewordError
from foreword.language import Language
from foreword.text import MARKS, NUMBER, PLACEHOLDERS, UNKNOWN, is_term
from foreword_loader.arrays import Ints, group_numbers, run_starts
from foreword_loader.base.model import Base
from foreword_loader.counting.sources import LONG_RUN, RUN, Sources
from foreword_loader.counting.tokens import Block, TokenisedCorpus
from foreword_loader.words.cases import LOWER_CASE
from foreword_loader.workspace import Workspace

TERM_SOURCES = 3  # Even in public text: a product has many, and an order number has one.
_WAY_OUT = (
    "Give more text, or name its sources with --source-column; "
    "or, if the text is public or your own, use --min-sources 1."
)
# What the base knows of a word, which decides how its sources are counted.
_COMMON, _RARE, _NEW = range(3)


def require_sources(sources: Sources, min_sources: int, has_base: bool) -> None:
    count, run = sources.count, RUN
    if not has_base:
        count, run = min(count, len(np.unique(sources.by_long_runs))), LONG_RUN
    if 0 < count < min_sources:
        raise ForewordError(
            f"A model holds only what {min_sources} sources share, and this corpus has {count} "
            f"(a source is a sender, or else a run of {run} lines). {_WAY_OUT}"
        )


def withhold(
    corpus: TokenisedCorpus,
    sources: Sources,
    min_sources: int,
    language: Language,
    base: Base | None,
    workspace: Workspace,
) -> TokenisedCorpus:
    """A word that too few sources use becomes UNKNOWN, and a term that enough use is a word."""
    token, spelling = pl.col("token"), pl.col("spelling")
    pieces = _with_terms(corpus.pieces, language).with_columns(
        needed=pl.when("is_term").then(max(min_sources, TERM_SOURCES))
        .when(token.is_in(PLACEHOLDERS)).then(1)
        .otherwise(min_sources),
    )  # fmt: skip
    needed, groups = pieces["needed"].to_numpy(), group_numbers(pieces["token"])
    uses = np.bincount(groups, pieces["count"].to_numpy()).take(groups)
    in_doubt = (needed > 1) & (uses >= needed)

    kinds = np.full(len(pieces), _NEW, np.int8)
    if base:
        kinds[pieces["token"].is_in(base.tokens.implode()).to_numpy()] = _RARE
        kinds[pieces["token"].is_in(base.common_words().implode()).to_numpy()] = _COMMON
    kinds[pieces["token"].is_in(MARKS).to_numpy()] = _COMMON
    piece, source = _holders(corpus, sources, kinds, needed * in_doubt, workspace)
    of_token = np.unique(groups.take(piece).astype(np.int64) << 32 | source) >> 32
    held, spelling_held = (
        pl.Series((needed == 1) | (holders >= needed))
        for holders in (
            np.bincount(of_token, minlength=len(groups)).take(groups),
            np.bincount(piece, minlength=len(pieces)),
        )
    )
    placeholder = pl.when("is_term").then(pl.lit(NUMBER)).otherwise(pl.lit(UNKNOWN))
    kept = pieces.select(
        "count",
        "weight",
        token=pl.when(held).then(token).otherwise(placeholder),
        spelling=pl.when(spelling_held).then(spelling)
        .when(held & (spelling != "")).then(LOWER_CASE)
        .otherwise(pl.lit("")),
        inside=pl.col("inside") * spelling_held,
    )  # fmt: skip
    if min_sources > 1 and (pieces["spelling"] != "").any() and (kept["spelling"] == "").all():
        raise ForewordError(f"No word is used by {min_sources} sources. {_WAY_OUT}")
    return replace(corpus, pieces=kept)


def _with_terms(pieces: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Gives each term a token of its own, and takes the spelling from every other number."""
    token, spelling = pl.col("token"), pl.col("spelling")
    numbers = pieces.with_row_index().filter(token == NUMBER, spelling != "")
    terms = numbers.filter(pl.Series(map(is_term, numbers["spelling"]), dtype=pl.Boolean))
    folded = pl.Series(map(language.case.fold, terms["spelling"]), dtype=pl.String)
    return pieces.with_columns(
        token=pieces["token"].clone().scatter(terms["index"], folded),
        is_term=pl.int_range(pl.len(), dtype=pl.UInt32).is_in(terms["index"].implode()),
    ).with_columns(spelling=pl.when(token != NUMBER).then(spelling).otherwise(pl.lit("")))


def _holders(
    corpus: TokenisedCorpus, sources: Sources, kinds: Ints, needed: Ints, workspace: Workspace
) -> tuple[Ints, Ints]:
    """Pairs of a piece and a source that uses it: all of them, or as many as are `needed`."""
    first = sources.first_copies()
    by_kind = np.stack((sources.of_line, sources.of_line[first], sources.by_long_runs[first]))
    wanted = needed > 0  # Threads may see it out of date, which costs time and changes nothing.
    numbers = np.arange(len(needed), dtype=np.int32)

    def work(block: Block) -> Ints:
        places = np.flatnonzero(corpus.stream(block, wanted))
        pieces = corpus.stream(block, numbers, places)
        found = by_kind[kinds.take(pieces), block.lines_at(places)]
        return _first_few(pieces.astype(np.int64) << 32 | found, needed)

    pairs: Ints = np.zeros(0, np.int64)
    for more in workspace.map(work, corpus.blocks):
        pairs = _first_few(np.concatenate((pairs, more)), needed)
        wanted &= np.bincount(pairs >> 32, minlength=len(needed)) < needed
    return pairs >> 32, pairs & 0xFFFFFFFF


def _first_few(pairs: Ints, needed: Ints) -> Ints:
    pairs.sort()
    pairs = pairs.take(run_starts(pairs)[:-1])
    starts = run_starts(pairs >> 32)
    places = np.arange(len(pairs)) - np.repeat(starts[:-1], np.diff(starts))
    few: Ints = pairs[places < needed.take(pairs >> 32)]
    return few
