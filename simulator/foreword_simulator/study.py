"""All that one run of the simulator finds out about one model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from foreword.client import AsyncClient, Connection
from foreword.errors import ForewordError
from foreword.language import get_language
from foreword_simulator.learning import replay_learning
from foreword_simulator.load import Load, LoadResult, drive
from foreword_simulator.measures import Measures, measure
from foreword_simulator.replay import Replay, Setup, replay

_REPORT_SLOTS = (1, 2, 3, 4, 5)
_REPORT_TYPISTS = (10, 30, 100, 300, 1000)
_REPORT_LOAD_SECONDS = 2.0
_OVERLOADED_P99_MS = 250


@dataclass
class Study:
    name: str
    replay: Replay
    measures: Measures
    without_profile: Measures | None = None
    by_slots: dict[int, Measures] = field(default_factory=dict)
    by_load: list[LoadResult] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        found = {"model": self.name, **asdict(self.measures)}
        if self.without_profile:
            found["without_profile"] = asdict(self.without_profile)
        return found


async def study_messages(
    name: str, connection: Connection, messages: Sequence[str], setup: Setup
) -> Study:
    typed = await replay(connection, messages, await _on_the_layout(connection, setup))
    return Study(name, typed, measure(typed))


async def study_learning(
    name: str, connection: Connection, histories: Sequence[Sequence[str]], scored: int, setup: Setup
) -> Study:
    setup = await _on_the_layout(connection, setup)
    typed = await replay_learning(connection, histories, scored, setup)
    messages = [transcript.message for transcript in typed.transcripts]
    return Study(name, typed, measure(typed), measure(await replay(connection, messages, setup)))


async def add_curves(study: Study, connection: Connection) -> None:
    """Measures what only the report shows: other numbers of slots, and rising load."""
    setup = study.replay.setup
    messages = [transcript.message for transcript in study.replay.transcripts]
    study.by_slots[setup.habits.slots] = study.without_profile or study.measures
    for slots in _REPORT_SLOTS:
        if slots not in study.by_slots:
            variant = replace(setup, habits=replace(setup.habits, slots=slots))
            study.by_slots[slots] = measure(await replay(connection, messages, variant))
    for typists in _REPORT_TYPISTS:
        load = Load(typists, seconds=_REPORT_LOAD_SECONDS, options=setup.stream_options)
        study.by_load.append(step := await drive(connection, messages, load))
        if not step.holds(_OVERLOADED_P99_MS):
            break


async def _on_the_layout(connection: Connection, setup: Setup) -> Setup:
    """Gives a sloppy typist the keyboard of the model's language."""
    if not setup.habits.slip_rate or setup.habits.neighbours:
        return setup
    async with AsyncClient(**connection) as client:
        await client.suggest("")  # The service words the refusal of an unknown model.
        languages = {model.name: model.language for model in await client.list_models()}
    code = languages[connection.get("model", "default")]
    if not (neighbours := get_language(code).neighbours):
        raise ForewordError(f"A sloppy typist needs a keyboard layout, and {code!r} has none.")
    return replace(setup, habits=replace(setup.habits, neighbours=neighbours))
