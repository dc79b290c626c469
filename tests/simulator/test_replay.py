import random

import grpc
import pytest

from foreword.client import UnsupportedError
from foreword.errors import UnknownModelError
from foreword.v1.predictor_pb2 import Error
from foreword_simulator.habits import Habits
from foreword_simulator.measures import difference, measure, savings_interval
from foreword_simulator.messages import read_messages
from foreword_simulator.network import Network
from foreword_simulator.replay import Setup, replay
from foreword_simulator.study import study_learning, study_messages
from foreword_simulator.typist import Transcript, type_message


async def measured(service, messages, **setup):
    return measure(await replay({"target": service.target}, type_message, messages, Setup(**setup)))


async def test_the_measures_are_pooled_over_all_messages(service):
    found = await measured(service, ["The cat", "thanks to you."])
    assert (found.keys, found.characters, found.words, found.taps) == (4 + 7, 21, 5, 4)
    assert found.keystroke_savings == pytest.approx(1 - 11 / 21)
    assert found.ceiling == pytest.approx(1 - 6 / 21)
    assert (found.top1, found.top3, found.exact_case) == (1 / 5, 3 / 5, 3 / 4)
    assert (found.requests, found.errors, found.model_versions) == (13, 0, ["v1"])


async def test_a_share_of_nothing_is_not_reported(service):
    assert (await measured(service, ["12"])).top1 is None
    assert (await measured(service, ["the"], habits=Habits(slots=2))).top3 is None


def test_the_number_of_typists_changes_no_transcript(served):
    def transcripts(typists):
        setup = Setup(typists, Habits(excludes_passed=True, slip_rate=0.1))
        study = study_messages(served, read_messages()[:8], setup)
        assert study.measures.backspaces
        return study.replay.transcripts

    assert transcripts(1) == transcripts(5)


async def test_a_refused_request_is_counted_and_leaves_the_bar_empty(service):
    service.before_reply = lambda request, _: request.text == "t" and Error(code=14, message="Oh")
    service.flags = {"degraded": True}
    found = await measured(service, ["that"])
    assert (found.keys, found.errors, found.first_error) == (3, 1, "Oh")
    assert (found.degraded, found.neural) == (1, 0)


async def test_an_unknown_model_stops_the_run(service):
    with pytest.raises(UnknownModelError):
        await replay({"target": service.target, "model": "missing"}, type_message, ["a"], Setup())


async def test_look_ahead_hides_the_network_for_the_keys_that_it_foresees(service):
    plain = await measured(service, ["the thx"], network=Network(100))
    ahead = await measured(
        service, ["the thx"], network=Network(100, pace=0.1), options={"look_ahead": True}
    )
    assert (plain.network.within_20_ms, ahead.network.within_20_ms) == (0, 3 / 4)
    assert ahead.mean_reply_bytes > plain.mean_reply_bytes


def test_learning_scores_each_message_before_it_is_learned_and_leaves_nothing(service, served):
    histories = [["kiwi", "kiwi", "fig"], ["plum", "kiwi"]]
    study = study_learning(served, histories, 2, Setup(typists=2))
    assert [typed.keys for typed in study.replay.transcripts] == [1, 3, 4, 4]
    assert study.without_profile.keys == 4 + 3 + 4 + 4
    assert study.learning_gain.keystroke_savings == 3 / 15
    assert len(set(service.forgotten)) == 2
    assert service.profiles == {}


def test_profiles_are_forgotten_when_learning_fails(service, served):
    def refuse(request, context):
        if request.text == "second":
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "No Redis.")

    service.before_reply = refuse
    with pytest.raises(UnsupportedError):
        study_learning(served, [["first", "second", "x"]], 1, Setup())
    assert service.profiles == {}


def test_the_interval_holds_the_true_savings_about_19_times_in_20():
    chance = random.Random(0)

    def sample():
        sizes = [chance.randint(5, 100) for _ in range(60)]
        return [Transcript("x" * size, chance.randint(0, size), []) for size in sizes]

    intervals = [savings_interval(sample()) for _ in range(400)]
    assert 0.92 <= sum(low <= 0.5 <= high for low, high in intervals) / 400 <= 0.98


def test_pairing_finds_a_small_gain_and_calls_chance_a_gain_about_once_in_20():
    chance = random.Random(0)

    def compared(gain):
        keys = [chance.randint(20, 80) for _ in range(100)]
        old = [Transcript("x" * 100, count, []) for count in keys]
        new = [Transcript("x" * 100, count + chance.randint(-2, 2) - gain, []) for count in keys]
        assert savings_interval(new)[0] < savings_interval(old)[1]
        return difference(new, old, "old")

    gain = compared(1)
    assert 0 < gain.interval[0] < 0.01 < gain.interval[1]
    assert not gain.too_small_to_call
    assert 0.92 <= sum(compared(0).too_small_to_call for _ in range(400)) / 400 <= 0.98
