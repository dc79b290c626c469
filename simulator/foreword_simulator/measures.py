"""The figures of a replay, as docs/simulator.md defines them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foreword_simulator.habits import STANDARD_SLOTS
from foreword_simulator.replay import Replay
from foreword_simulator.streams import Percentiles, ratio
from foreword_simulator.typist import Transcript, TypedWord

UNNOTICED_WAIT_MS = 20
_Z_95 = 1.96
_FEWEST_DIFFERING = 6  # Five messages all go the same way by chance more than one time in 20.


@dataclass(frozen=True)
class Waits:
    """What the typist sees across a network."""

    round_trip_ms: float
    pace: float
    look_ahead: bool
    within_20_ms: float
    wait_ms: Percentiles | None
    wrong_bars: int


@dataclass(frozen=True)
class Phrases:
    offered: float | None
    """The share of words that had one before their first letter."""
    right: float | None
    """The share of those that were just what came next."""


@dataclass(frozen=True)
class Measures:
    """Shares are fractions, and None where there was nothing to count."""

    variants: list[str]
    model_versions: list[str]
    messages: int
    words: int
    characters: int
    keys: int
    taps: int
    backspaces: int
    keystroke_savings: float
    savings_interval: tuple[float, float] | None
    ceiling: float
    top1: float | None
    top3: float | None
    exact_case: float | None
    phrases: Phrases | None
    requests: int
    errors: int
    first_error: str | None
    neural: float | None
    degraded: float | None
    mean_reply_bytes: float | None
    latency_ms: Percentiles | None
    network: Waits | None


@dataclass(frozen=True)
class Difference:
    """How much more one predictor saves than another, on the same messages."""

    baseline: str
    keystroke_savings: float
    interval: tuple[float, float] | None
    too_small_to_call: bool


def measure(replay: Replay[Transcript]) -> Measures:
    transcripts, tally, habits = replay.transcripts, replay.tally, replay.setup.habits
    words = [word for transcript in transcripts for word in transcript.words]
    ranks = [word.rank for word in words if word.rank is not None]
    taps = [word for word in words if word.tapped is not None]
    characters = sum(len(transcript.message) for transcript in transcripts)
    keys = sum(transcript.keys for transcript in transcripts)
    top3 = ratio(sum(rank < STANDARD_SLOTS for rank in ranks), len(words))
    return Measures(
        variants=habits.labels(),
        model_versions=sorted(tally.model_versions),
        messages=len(transcripts),
        words=len(words),
        characters=characters,
        keys=keys,
        taps=len(taps),
        backspaces=sum(word.backspaces for word in words),
        keystroke_savings=1 - keys / characters,
        savings_interval=savings_interval(transcripts),
        ceiling=1 - sum(transcript.fewest_keys for transcript in transcripts) / characters,
        top1=ratio(ranks.count(0), len(words)),
        top3=top3 if habits.slots >= STANDARD_SLOTS else None,
        exact_case=ratio(sum(word.exact_case for word in taps), len(taps)),
        phrases=_phrases(words) if habits.takes_phrases else None,
        requests=tally.answers + tally.errors,
        errors=tally.errors,
        first_error=tally.first_error,
        neural=tally.share(tally.neural),
        degraded=tally.share(tally.degraded),
        mean_reply_bytes=ratio(tally.reply_bytes, len(tally.latencies_ms)),
        latency_ms=Percentiles.of(tally.latencies_ms),
        network=_waits(replay),
    )


def savings_interval(transcripts: Sequence[Transcript]) -> tuple[float, float] | None:
    characters = [len(transcript.message) for transcript in transcripts]
    return _interval([len(typed.message) - typed.keys for typed in transcripts], characters)


def difference(
    transcripts: Sequence[Transcript], baseline: Sequence[Transcript], baseline_name: str
) -> Difference:
    """Pairs the transcripts by message, which cancels how easy or hard each message is."""
    saved = [old.keys - new.keys for old, new in zip(baseline, transcripts, strict=True)]
    characters = [len(transcript.message) for transcript in transcripts]
    interval = _interval(saved, characters)
    few_differ = sum(keys != 0 for keys in saved) < _FEWEST_DIFFERING
    unclear = few_differ or interval is None or interval[0] <= 0 <= interval[1]
    return Difference(baseline_name, sum(saved) / sum(characters), interval, unclear)


def _interval(parts: Sequence[int], wholes: Sequence[int]) -> tuple[float, float] | None:
    """A 95% interval for a ratio of sums. Messages are the samples, as their words are related."""
    if len(parts) < 2:
        return None
    share = sum(parts) / sum(wholes)
    spread = np.std(np.subtract(parts, np.multiply(share, wholes)), ddof=1)
    margin = float(_Z_95 * spread / (np.mean(wholes) * math.sqrt(len(parts))))
    return share - margin, share + margin


def _phrases(words: Sequence[TypedWord]) -> Phrases:
    offers = [word.phrase_was_right for word in words if word.phrase_was_right is not None]
    return Phrases(ratio(len(offers), len(words)), ratio(sum(offers), len(offers)))


def _waits(replay: Replay[Transcript]) -> Waits | None:
    if not (network := replay.setup.network):
        return None
    return Waits(
        round_trip_ms=network.round_trip_ms,
        pace=network.pace,
        look_ahead=replay.setup.options.get("look_ahead", False),
        within_20_ms=float(np.mean(np.asarray(replay.waits_ms) <= UNNOTICED_WAIT_MS)),
        wait_ms=Percentiles.of(replay.waits_ms),
        wrong_bars=replay.wrong_bars,
    )
