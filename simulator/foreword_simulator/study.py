"""All that one run of the simulator finds out about one predictor."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from foreword.errors import ForewordError
from foreword.language import get_language
from foreword_simulator.autocorrect import type_straight_through
from foreword_simulator.learning import replay_learning
from foreword_simulator.load import Load, LoadResult, drive
from foreword_simulator.measures import Difference, Measures, difference, measure
from foreword_simulator.replay import Replay, Setup
from foreword_simulator.subjects import ServedModel, Subject
from foreword_simulator.typist import Transcript, type_message
from foreword_simulator.word_error import WordError, word_error

_REPORT_SLOTS = (1, 2, 3, 4, 5)
_REPORT_TYPISTS = (10, 30, 100, 300, 1000)
_REPORT_LOAD_SECONDS = 2.0
_OVERLOADED_P99_MS = 250


@dataclass
class Study:
    name: str
    replay: Replay[Transcript]
    measures: Measures
    word_error: WordError | None = None
    difference: Difference | None = None
    """From the first predictor of a comparison."""
    without_profile: Measures | None = None
    learning_gain: Difference | None = None
    by_slots: dict[int, Measures] = field(default_factory=dict)
    by_load: list[LoadResult] = field(default_factory=list)

    def compare_with(self, baseline: Study) -> None:
        self.difference = difference(
            self.replay.transcripts, baseline.replay.transcripts, baseline.name
        )

    def as_json(self) -> dict[str, Any]:
        extras = {
            "word_error": self.word_error,
            "difference": self.difference,
            "without_profile": self.without_profile,
            "learning_gain": self.learning_gain,
        }
        found = {name: asdict(extra) for name, extra in extras.items() if extra}
        return {"model": self.name, **asdict(self.measures), **found}


def study_messages(subject: Subject, messages: Sequence[str], setup: Setup | None = None) -> Study:
    """A sloppy typist types everything twice: reading the bar, and then straight through."""
    setup = setup or Setup()
    typed = subject.replay(type_message, messages, setup)
    if not setup.habits.is_sloppy:
        return Study(subject.name, typed, measure(typed))
    corrected = subject.replay(type_straight_through, messages, setup)
    typed.tally.extend(corrected.tally)
    return Study(subject.name, typed, measure(typed), word_error(corrected.transcripts))


def study_learning(
    model: ServedModel, histories: Sequence[Sequence[str]], scored: int, setup: Setup
) -> Study:
    setup = replace(setup, options=setup.options | model.options)
    typed = model.loop.run(replay_learning(model.connection, histories, scored, setup))
    plain = model.replay(type_message, _messages(typed), setup)
    gain = difference(typed.transcripts, plain.transcripts, "no profile")
    return Study(
        model.name, typed, measure(typed), without_profile=measure(plain), learning_gain=gain
    )


def add_curves(study: Study, subject: Subject) -> None:
    """Measures what only the report shows: other numbers of slots, and rising load."""
    setup, messages = study.replay.setup, _messages(study.replay)
    study.by_slots[setup.habits.slots] = study.without_profile or study.measures
    for slots in _REPORT_SLOTS:
        if slots not in study.by_slots:
            variant = replace(setup, habits=replace(setup.habits, slots=slots))
            study.by_slots[slots] = measure(subject.replay(type_message, messages, variant))
    if not isinstance(subject, ServedModel):
        return
    for typists in _REPORT_TYPISTS:
        load = Load(typists, seconds=_REPORT_LOAD_SECONDS, options=setup.stream_options)
        study.by_load.append(step := subject.loop.run(drive(subject.connection, messages, load)))
        if not step.holds(_OVERLOADED_P99_MS):
            break


def _messages(replay: Replay[Transcript]) -> list[str]:
    return [transcript.message for transcript in replay.transcripts]


def with_layout(subject: Subject, setup: Setup) -> Setup:
    """Gives a sloppy typist the keyboard of the model's language."""
    if not setup.habits.is_sloppy:
        return setup
    language = get_language(subject.language())
    if not language.neighbours:
        raise ForewordError(f"A sloppy typist needs a layout, and {language.code!r} has none.")
    return replace(setup, habits=replace(setup.habits, language=language))
