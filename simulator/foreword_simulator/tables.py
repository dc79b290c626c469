"""Results as tables: for the terminal, the report and a spreadsheet."""

import csv
import io
from collections.abc import Callable, Sequence
from pathlib import Path

from tabulate import tabulate

from foreword.files import replacing
from foreword_simulator.load import LoadResult
from foreword_simulator.measures import UNNOTICED_WAIT_MS, Difference, Measures
from foreword_simulator.streams import Percentiles
from foreword_simulator.study import Study
from foreword_simulator.word_error import KindOfError, WordError

_NOTHING = "–"
_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def percent(share: float | None, decimals: int = 1) -> str:
    return _NOTHING if share is None else f"{share:.{decimals}%}"


def _times(times: Percentiles | None, *names: str) -> str:
    return " / ".join(f"{getattr(times, name):.2f}" for name in names) if times else _NOTHING


def _interval(measures: Measures) -> str:
    return " to ".join(map(percent, measures.savings_interval or [None]))


def _columns(studies: Sequence[Study]) -> list[tuple[str, Measures]]:
    columns = []
    for study in studies:
        if study.without_profile:
            columns.append((f"{study.name}, no profile", study.without_profile))
            columns.append((f"{study.name}, learning", study.measures))
        else:
            columns.append((study.name, study.measures))
    return columns


def measures_table(studies: Sequence[Study]) -> list[list[str]]:
    """A heading, then a row for each measure that has something to say."""
    names, columns = zip(*_columns(studies), strict=True)
    rows = [["", *names]]

    def add(label: str, cell: Callable[[Measures], str]) -> None:
        rows.append([label, *map(cell, columns)])

    add("Keystroke savings", lambda m: percent(m.keystroke_savings))
    add("95% interval", _interval)
    add("Ceiling", lambda m: percent(m.ceiling))
    add("Top-1", lambda m: percent(m.top1))
    add("Top-3", lambda m: percent(m.top3))
    add("Taps in the exact case", lambda m: percent(m.exact_case))
    if phrases := [m.phrases for m in columns if m.phrases]:
        rows.append(["Words with a phrase", *(percent(p.offered) for p in phrases)])
        rows.append(["Phrases that were right", *(percent(p.right) for p in phrases)])
    add("Messages / words", lambda m: f"{m.messages:,} / {m.words:,}")
    add("Keys / characters", lambda m: f"{m.keys:,} / {m.characters:,}")
    if any(m.backspaces for m in columns):
        add("Backspaces", lambda m: f"{m.backspaces:,}")
    if any(m.latency_ms for m in columns):
        add("Latency p50 / p95 / p99, ms", lambda m: _times(m.latency_ms, "p50", "p95", "p99"))
    if any(m.neural or m.degraded for m in columns):
        add("Neural answers", lambda m: percent(m.neural))
        add("Degraded answers", lambda m: percent(m.degraded))
    if waits := [m.network for m in columns if m.network]:
        prompt = (percent(w.within_20_ms) for w in waits)
        rows.append([f"Bars within {UNNOTICED_WAIT_MS} ms", *prompt])
        rows.append(["Wait mean / p95, ms", *(_times(w.wait_ms, "mean", "p95") for w in waits)])
        if any(w.wrong_bars for w in waits):
            rows.append(["Bars foreseen wrongly", *(f"{w.wrong_bars:,}" for w in waits)])
        add("Mean reply, bytes", lambda m: f"{m.mean_reply_bytes or 0:,.0f}")
    add("Errors", lambda m: f"{m.errors:,}")
    return rows


def word_error_table(studies: Sequence[Study]) -> list[list[str]]:
    """A row for each kind of mistake, or nothing if the typist made none."""
    errors = [study.word_error for study in studies if study.word_error]
    if not errors:
        return []
    names = [f", {study.name}" if len(studies) > 1 else "" for study in studies]
    rows = [["Word error", "As typed", *(f"{h}{n}" for n in names for h in ("After", "Mended"))]]

    def add(label: str, parts: Sequence[WordError | KindOfError]) -> None:
        cells = (cell for part in parts for cell in (percent(part.after, 2), percent(part.mended)))
        rows.append([label, percent(parts[0].before, 2), *cells])

    for kind in errors[0].by_kind:
        add(kind, [error.by_kind[kind] for error in errors])
    spoilt = (cell for error in errors for cell in (percent(error.spoilt, 2), _NOTHING))
    rows.append(["spoilt by a correction", _NOTHING, *spoilt])
    add("All", errors)
    return rows


def notes(studies: Sequence[Study]) -> list[str]:
    """What a reader must know before quoting the table."""
    measures = studies[0].measures
    found = [f"Not the standard measure; {variant}." for variant in measures.variants]
    if waits := measures.network:
        found.append(
            f"Waits are modelled for a round trip of {waits.round_trip_ms:g} ms at "
            f"{waits.pace:g} keys a second, with{'' if waits.look_ahead else 'out'} look-ahead."
        )
    for study in studies:
        if study.learning_gain:
            found.append(f"Learning with {study.name}: {_verdict(study.learning_gain)}")
        if study.difference:
            unfair = any(warnings([each]) for each in (study, studies[0]))
            found.append(f"{study.name}: {_verdict(study.difference, unfair)}")
    return found


def _verdict(difference: Difference, unfair: bool = False) -> str:
    verdict = f"{100 * difference.keystroke_savings:+.2f} points against {difference.baseline}"
    if difference.interval:
        low, high = difference.interval
        verdict += f" (paired 95% interval {100 * low:+.2f} to {100 * high:+.2f})"
    if unfair:
        return f"{verdict}. Some answers were degraded or refused, so this is no fair comparison."
    return verdict + (", which is too small to call." if difference.too_small_to_call else ".")


def warnings(studies: Sequence[Study]) -> list[str]:
    """Where the figures do not show a model at its best, for printing beside the headline."""
    found = []
    for name, measures in _columns(studies):
        if measures.errors:
            refused = f"{measures.errors:,} of {measures.requests:,} requests"
            found.append(f"{name}: {refused} were refused, and left the bar empty.")
        if measures.degraded:
            answers = measures.requests - measures.errors
            degraded = f"{round(measures.degraded * answers):,} of {answers:,} answers"
            found.append(f"{name}: {degraded} were degraded, and came from part of the model.")
    return found


def model_versions(studies: Sequence[Study]) -> str:
    named = ((study.name, ", ".join(study.measures.model_versions)) for study in studies)
    return "; ".join(f"{name} ({versions})" if versions else name for name, versions in named)


def _strain(step: LoadResult) -> str:
    strain = f"{step.generator_cpu:.0%} / {step.generator_lag_ms:.0f} ms"
    return f"{strain}, the limit" if step.generator_limited else strain


def load_table(steps: Sequence[LoadResult]) -> list[list[str]]:
    """A heading, then a row for each load."""
    columns: dict[str, Callable[[LoadResult], str]] = {
        "Typists": lambda s: f"{s.typists:,}",
        "Offered/s": lambda s: f"{s.offered_rate:,.0f}" if s.offered_rate else _NOTHING,
        "Achieved/s": lambda s: f"{s.achieved_rate:,.0f}",
        "p50 ms": lambda s: _times(s.latency_ms, "p50"),
        "p90 ms": lambda s: _times(s.latency_ms, "p90"),
        "p95 ms": lambda s: _times(s.latency_ms, "p95"),
        "p99 ms": lambda s: _times(s.latency_ms, "p99"),
        "Errors": lambda s: f"{s.errors:,}",
    }
    if any(step.neural or step.degraded for step in steps):
        columns["Neural"] = lambda s: percent(s.neural)
        columns["Degraded"] = lambda s: percent(s.degraded)
    columns["Generator CPU / lag"] = _strain
    return [list(columns), *([cell(step) for cell in columns.values()] for step in steps)]


def as_text(table: list[list[str]]) -> str:
    alignment = ["left"] + ["right"] * (len(table[0]) - 1)
    return tabulate(table, "firstrow", disable_numparse=True, colalign=alignment)


def write_csv(path: Path, studies: Sequence[Study]) -> None:
    """A row for each message and model. The byte order mark tells Excel that it is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["model", "message", "characters", "keys", "savings", "words", "taps"])
    for study in studies:
        for typed in study.replay.transcripts:
            size = len(typed.message)
            taps = sum(word.tapped is not None for word in typed.words)
            counts = [size, typed.keys, f"{1 - typed.keys / size:.4f}", len(typed.words), taps]
            writer.writerow([_inert(study.name), _inert(typed.message), *counts])
    with replacing(path) as file:
        file.write(text.getvalue().encode("utf-8-sig"))


def _inert(cell: str) -> str:
    """Keeps a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_SIGNS) else cell
