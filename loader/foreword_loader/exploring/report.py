"""The corpus report as a page."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path

from humanfriendly import format_size
from markupsafe import Markup

from foreword.reports.charts import SERIES, chart
from foreword.reports.html import write_page
from foreword.reports.provenance import Provenance
from foreword_loader.exploring import cloud, plots
from foreword_loader.exploring.files import FileFigures
from foreword_loader.exploring.markup import markup_warning
from foreword_loader.exploring.plots import megabytes, order_name, short
from foreword_loader.exploring.survey import Ngram, Repetition, Survey

Table = list[list[str]]

_BAR_INCHES = 0.3


def write_report(path: Path, survey: Survey, provenance: Provenance) -> None:
    found, orders = survey.frequencies, survey.ngrams
    drawings = {
        "histogram": ("Distinct words by times seen", partial(plots.draw_histogram, found)),
        "zipf": ("Times seen against rank", partial(plots.draw_zipf, found)),
        "coverage": ("The share of text that top words cover", partial(plots.draw_coverage, found)),
        "repetition": ("N-grams by times seen", partial(plots.draw_repetition, orders)),
        "cutoffs": ("Redis memory at each cut-off", partial(plots.draw_cutoffs, survey.cutoffs)),
    }
    folder = _common_folder(survey.files)
    write_page(
        path,
        __package__,
        "corpus.html",
        provenance.facts(),
        survey=survey,
        warning=markup_warning(survey.markup_share),
        charts={name: chart(*drawing) for name, drawing in drawings.items()},
        tops=[
            (
                order_name(order.order),
                _top_chart(order.top, SERIES[0]),
                _top_chart(order.top_without_stop_words, SERIES[2]),
            )
            for order in orders
            if order.top is not None
        ],
        cloud=cloud.lay_out(survey.cloud),
        cloud_size=(cloud.WIDTH, cloud.HEIGHT),
        folder=folder,
        files=_files_table(survey.files, folder),
        total=_files_table([survey.total], ""),
        words_needed=[
            ["Share", *(f"{point.share:.0%}" for point in found.coverage)],
            ["Words", *(f"{point.words:,}" for point in found.coverage)],
        ],
        quantiles=[
            ["Quantile", *(f"{point.share * 100:g}%" for point in found.quantiles)],
            ["Seen", *(short(point.count) for point in found.quantiles)],
        ],
        word_repetition=_repetition_table([order.words for order in orders], "Words"),
        token_repetition=_repetition_table([order.tokens for order in orders], "Tokens"),
        cutoffs=_cutoffs_table(survey),
        short=short,
    )


def _top_chart(ngrams: Sequence[Ngram] | None, colour: str) -> Markup | None:
    if not ngrams:
        return None
    shown = ngrams[: plots.BARS]
    description = "; ".join(f"{ngram.text}: {ngram.count:,}" for ngram in shown)
    draw = partial(plots.draw_top, shown, colour)
    return chart(description, draw, height=_BAR_INCHES * len(shown) + 0.1)


def _common_folder(files: Sequence[FileFigures]) -> str:
    columns = zip(*(file.name.split("/")[:-1] for file in files), strict=False)
    shared = takewhile(lambda folders: len(set(folders)) == 1, columns)
    return "".join(f"{folders[0]}/" for folders in shared)


def _files_table(files: Sequence[FileFigures], folder: str) -> Table:
    heads = "File", "Size", "Lines", "Sentences", "Words", "Distinct", "Median line", "Longest line"
    rows = [list(heads)]
    for file in files:
        size = "–" if file.bytes is None else format_size(file.bytes)
        counts = file.lines, file.sentences, file.words, file.distinct_words
        figures = (f"{number:,.0f}" for number in (*counts, file.median_line, file.longest_line))
        rows.append([file.name.removeprefix(folder), size, *figures])
    return rows


def _repetition_table(orders: Sequence[Repetition], first: str) -> Table:
    rows = [["", "Distinct", "Once", "Twice", "Thrice", "More"]]
    for n, order in enumerate(orders, 1):
        shares = order.once, order.twice, order.three_times, order.more
        cells = (f"{share:.1%}" if order.distinct else "–" for share in shares)
        rows.append([first if n == 1 else order_name(n), f"{order.distinct:,}", *cells])
    return rows


def _cutoffs_table(survey: Survey) -> Table:
    rows = [["Seen", *(f"≥{cutoff.min_count}×" for cutoff in survey.cutoffs)]]
    for index in range(len(survey.ngrams)):
        sizes = (megabytes(cutoff.bytes_by_order[index]) for cutoff in survey.cutoffs)
        rows.append([order_name(index + 1), *sizes])
    rows.append(["Total MB", *(megabytes(c.redis_bytes) for c in survey.cutoffs)])
    rows.append(["N-grams", *(short(sum(cutoff.ngrams)) for cutoff in survey.cutoffs)])
    return rows
