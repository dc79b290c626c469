"""The HTML report of a simulation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter

from foreword.reports.charts import MUTED, SERIES, chart
from foreword.reports.html import write_page
from foreword.reports.provenance import Provenance
from foreword_simulator import tables
from foreword_simulator.measures import UNNOTICED_WAIT_MS
from foreword_simulator.study import Study
from foreword_simulator.typist import Transcript
from foreword_simulator.words import fold

_COSTLY_WORDS = 12
_EXAMPLES = 6
_LONGEST_EXAMPLE = 300
_LONGEST_LABEL = 20


def write_report(path: Path, studies: Sequence[Study], provenance: Provenance) -> None:
    charts = {
        "slots": ("Keystroke savings by the number of slots", _draw_slots),
        "words": ("The words that wasted most keys", _draw_costly_words),
    }
    if any(study.by_load for study in studies):
        charts["latency"] = ("The share of replies within each latency", _draw_latency)
        charts["load"] = ("Latency by keys a second", _draw_load)
    write_page(
        path,
        __package__,
        "simulation.html",
        {"Models": tables.model_versions(studies)} | provenance.facts(),
        studies=studies,
        charts={name: chart(text, partial(draw, studies)) for name, (text, draw) in charts.items()},
        measures=tables.measures_table(studies),
        word_error=tables.word_error_table(studies),
        warnings=tables.warnings(studies),
        notes=tables.notes(studies),
        loads=[(s.name, s.by_load and tables.load_table(s.by_load)) for s in studies],
        examples=_examples(studies),
        percent=tables.percent,
    )


def spans(typed: Transcript) -> Iterator[tuple[str, str]]:
    """A message in pieces, each marked "typed", "tapped" or "retyped"."""
    done = 0
    for word in typed.words:
        hand_end = word.end if word.tapped is None else word.tapped.start
        if word.backspaces:
            slip = word.end - word.backspaces
            yield "typed", typed.message[done:slip]
            yield "retyped", typed.message[slip:hand_end]
            done = hand_end
        if word.tapped is not None:
            yield "typed", typed.message[done:hand_end]
            done = word.tapped.stop
            yield "tapped", typed.message[hand_end:done]
    yield "typed", typed.message[done:]


def wasted_keys(transcripts: Sequence[Transcript]) -> Counter[str]:
    """For each word, the keys that it took beyond the one tap of the ceiling."""
    wasted: Counter[str] = Counter()
    for typed in transcripts:
        for word in typed.words:
            if word.keys:
                space = typed.with_space(word.end) - word.end if word.tapped is None else 0
                wasted[fold(typed.message[word.start : word.end])] += word.keys + space - 1
    return +wasted


def _examples(
    studies: Sequence[Study],
) -> list[list[tuple[str, Transcript, list[tuple[str, str]]]]]:
    """Messages spread evenly from the first model's best to its worst, as each model typed them."""
    first = studies[0].replay.transcripts
    short = [index for index, typed in enumerate(first) if len(typed.message) <= _LONGEST_EXAMPLE]
    ranked = sorted(short or [0], key=lambda index: first[index].keys / len(first[index].message))
    groups = np.array_split(ranked, min(_EXAMPLES, len(ranked)))
    return [
        [
            (study.name, typed := study.replay.transcripts[group[len(group) // 2]], [*spans(typed)])
            for study in studies
        ]
        for group in groups
    ]


def _coloured(studies: Sequence[Study]) -> Iterator[tuple[Study, str]]:
    return ((study, SERIES[index % len(SERIES)]) for index, study in enumerate(studies))


def _draw_slots(studies: Sequence[Study], axes: Axes) -> None:
    for study, colour in _coloured(studies):
        slots = sorted(study.by_slots)
        measures = [study.by_slots[count] for count in slots]
        axes.plot(slots, [m.keystroke_savings for m in measures], "o-", color=colour)
        if intervals := [m.savings_interval for m in measures if m.savings_interval]:
            axes.fill_between(slots, *np.transpose(intervals), color=colour, alpha=0.18, lw=0)
    ceiling = studies[0].measures.ceiling
    axes.axhline(ceiling, color=MUTED, linestyle="--", linewidth=1.2)
    axes.annotate(
        f"Ceiling {ceiling:.1%}", (1, ceiling), (0, 5), textcoords="offset points", color=MUTED
    )
    axes.set(xticks=slots, xlabel="Slots", ylabel="Keys saved")
    axes.set_ylim(min(0, axes.get_ylim()[0]), ceiling + 0.12)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _draw_latency(studies: Sequence[Study], axes: Axes) -> None:
    shares = np.linspace(0, 0.999, 400)
    for study, colour in _coloured(studies):
        if latencies := study.replay.tally.latencies_ms:
            axes.plot(np.quantile(latencies, shares), shares, color=colour)
    axes.set(xlabel="Latency, ms", ylabel="Replies", ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _logarithmic(axes, "x")


def _draw_load(studies: Sequence[Study], axes: Axes) -> None:
    for study, colour in _coloured(studies):
        steps = [(step.offered_rate, step.latency_ms) for step in study.by_load if step.latency_ms]
        rates = [rate for rate, _ in steps]
        axes.plot(np.array(rates), [latency.p99 for _, latency in steps], "o-", color=colour)
        axes.plot(np.array(rates), [latency.p50 for _, latency in steps], ":", color=colour)
    axes.axhline(UNNOTICED_WAIT_MS, color=MUTED, linestyle="--", linewidth=1.2)
    axes.set(xlabel="Keys offered a second", ylabel="Latency, ms")
    _logarithmic(axes, "x")
    _logarithmic(axes, "y")


def _draw_costly_words(studies: Sequence[Study], axes: Axes) -> None:
    wasted = [wasted_keys(study.replay.transcripts) for study in studies]
    words = [word for word, _ in sum(wasted, Counter()).most_common(_COSTLY_WORDS)]
    thickness = 0.75 / len(studies)
    for index, (_, colour) in enumerate(_coloured(studies)):
        places = np.arange(len(words)) + (index - (len(studies) - 1) / 2) * thickness
        axes.barh(places, [wasted[index][word] for word in words], thickness, color=colour)
    labels = [w if len(w) <= _LONGEST_LABEL else f"{w[:_LONGEST_LABEL]}…" for w in words]
    axes.set_yticks(range(len(words)), labels)
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    axes.locator_params(axis="x", integer=True)
    axes.set_xlabel("Keys beyond one tap for each use")


def _logarithmic(axes: Axes, name: str) -> None:
    axes.set(**{f"{name}scale": "log"})
    axis = getattr(axes, f"{name}axis")
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 300 else (1,)))
    axis.set_major_formatter("{x:,g}")
    axis.set_minor_locator(NullLocator())
