"""The charts of the corpus report."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter

from foreword.reports.charts import MUTED, SERIES
from foreword_loader.exploring.cutoffs import Cutoff
from foreword_loader.exploring.survey import Ngram, OrderFigures
from foreword_loader.exploring.words import Frequencies

BARS = 12
_LONGEST_LABEL = 36


def short(number: float) -> str:
    """Three figures at most, as in 4.77M."""
    number = float(f"{number:.3g}")
    for size, suffix in (1e9, "B"), (1e6, "M"), (1e3, "K"):
        if number >= size:
            return f"{number / size:g}{suffix}"
    return f"{number:g}"


def draw_top(ngrams: Sequence[Ngram], colour: str, axes: Axes) -> None:
    """Labels lie on their bars, which leaves a long phrase the whole width of a phone."""
    shares = [ngram.count / ngrams[0].count for ngram in ngrams]
    axes.barh(range(len(ngrams)), np.multiply(shares, 0.8), 0.84, color=colour, alpha=0.24, lw=0)
    for place, ngram in enumerate(ngrams):
        label = ngram.text[:_LONGEST_LABEL] + "…" * (len(ngram.text) > _LONGEST_LABEL)
        axes.text(0.015, place, label, va="center", size=12, in_layout=False)
        count = f"{ngram.count:,}"
        axes.text(1, place, count, va="center", ha="right", color=MUTED, size=11, in_layout=False)
    axes.set(xlim=(0, 1), ylim=(len(ngrams) - 0.5, -0.5))
    axes.set_axis_off()


def draw_histogram(found: Frequencies, axes: Axes) -> None:
    least = np.array([band.least for band in found.histogram])
    words = [band.words for band in found.histogram]
    axes.bar(least * 1.04, words, least * 0.88, align="edge")
    axes.set(xlabel="Times seen", ylabel="Distinct words")
    _logarithmic(axes, "x", 1, int(least[-1]) * 2)
    _logarithmic(axes, "y", 0.6, max(words) * 1.5)


def draw_zipf(found: Frequencies, axes: Axes) -> None:
    ranks, counts = np.array([(rank.rank, rank.count) for rank in found.ranks]).T
    law = np.median(ranks * counts) / ranks
    axes.plot(ranks, law, color=MUTED, linestyle="--", linewidth=1.2)
    axes.plot(ranks, counts, marker="o", markevery=[0])
    axes.set(xlabel="Rank", ylabel="Times seen")
    _logarithmic(axes, "x", 0.8, ranks[-1] * 1.2)
    _logarithmic(axes, "y", 0.6, max(counts[0], law[0]) * 1.5)


def draw_coverage(found: Frequencies, axes: Axes) -> None:
    ranks, shares = np.array([(rank.rank, rank.coverage) for rank in found.ranks]).T
    axes.plot(ranks, shares)
    axes.fill_between(ranks, shares, alpha=0.12, lw=0)
    for point in found.coverage[:2]:
        axes.plot(point.words, point.share, "o", color=SERIES[1], markersize=7)
        label = f"{point.words:,} for {point.share:.0%}"
        side = 1 if point.words**2 <= ranks[-1] else -1  # Towards the middle.
        axes.annotate(
            label,
            (point.words, point.share),
            (9 * side, 0),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
        )
    axes.set(xlabel="Commonest words", ylabel="Share of the text", ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _logarithmic(axes, "x", 0.8, ranks[-1] * 1.2)


def draw_repetition(orders: Sequence[OrderFigures], axes: Axes) -> None:
    found = [order.words for order in orders]
    shares = np.array([(one.once, one.twice, one.three_times, one.more) for one in found])
    names = [order_name(order.order) for order in orders]
    for share, stop, colour in zip(shares.T, shares.cumsum(axis=1).T, SERIES, strict=False):
        axes.barh(names, share, 0.68, left=stop - share, color=colour)
    axes.set(xlim=(0, 1), xlabel="Share of the distinct n-grams")
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def draw_cutoffs(cutoffs: Sequence[Cutoff], axes: Axes) -> None:
    sizes = [cutoff.redis_bytes for cutoff in cutoffs]
    bars = axes.bar([str(cutoff.min_count) for cutoff in cutoffs], np.divide(sizes, 1e6), 0.68)
    axes.bar_label(bars, [megabytes(size) for size in sizes], padding=3)
    axes.set(xlabel="Seen at least this many times", ylabel="Redis memory, MB")
    axes.margins(y=0.12)
    axes.grid(False, axis="x")
    axes.yaxis.set_major_formatter("{x:,g}")


def order_name(order: int) -> str:
    return "Words" if order == 1 else f"{order}-grams"


def megabytes(size: int) -> str:
    return "<0.1" if size < 1e5 else f"{size / 1e6:,.{0 if size >= 1e8 else 1}f}"


def _logarithmic(axes: Axes, name: str, low: float, high: float) -> None:
    axes.set(**{f"{name}scale": "log", f"{name}lim": (low, max(high, 10))})
    axis = getattr(axes, f"{name}axis")
    axis.set(major_locator=LogLocator(numticks=9), minor_locator=NullLocator())
    axis.set_major_formatter(lambda value, _: short(value))
