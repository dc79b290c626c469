import threading
import time
from dataclasses import replace

import pytest

from foreword.v1.predictor_pb2 import PredictResponse
from foreword_simulator.capacity import Search
from foreword_simulator.load import Load, Meter, drive
from foreword_simulator.streams import Percentiles


async def test_every_character_is_sent_at_the_offered_rate(service):
    result = await drive({"target": service.target}, ["ab", "cde"], Load(2, pace=16, seconds=0.25))
    assert (result.offered_rate, result.answers, result.errors) == (32, 8, 0)
    sent = sorted(request.text for request in service.requests if request.text)
    assert sent == ["a", "a", "ab", "c", "c", "cd", "cd", "cde"]


async def test_a_stall_is_charged_to_every_key_that_fell_due_in_it(service):
    service.before_reply = lambda request, _: time.sleep(0.4 * (request.text == "a"))
    result = await drive({"target": service.target}, ["abcdefghij"], Load(1, pace=50, seconds=0.2))
    assert result.answers == 10
    assert result.latency_ms.p50 > 200
    assert result.achieved_rate < result.offered_rate / 2


async def test_keys_that_get_no_answer_are_errors(service):
    release = threading.Event()
    service.before_reply = lambda request, _: request.text == "abc" and release.wait() and None
    connection = {"target": service.target, "timeout": 1}
    result = await drive(connection, ["abcd"], Load(1, pace=16, seconds=0.25))
    release.set()
    assert (result.answers, result.errors) == (2, 2)
    assert not result.holds(p99_ms=10_000)


async def test_back_to_back_typists_count_every_reply(service):
    service.flags = {"neural": True}
    result = await drive({"target": service.target}, ["abc"], Load(3, pace=0, seconds=0.2))
    assert result.answers == len(service.requests) - 3 > 0
    assert (result.offered_rate, result.neural) == (None, 1)


@pytest.mark.parametrize(("lag_ms", "limited"), [(1, False), (900, True)])
def test_a_generator_that_causes_most_of_the_latency_says_so(lag_ms, limited):
    meter = Meter()
    meter.started -= 60
    meter.tally.add(PredictResponse(), 1000)
    meter.lags_ms.append(lag_ms)
    assert meter.result(1, 5).generator_limited is limited


@pytest.mark.parametrize(("first", "most"), [(1, 700), (5000, 700), (10, 3), (4, 0)])
def test_the_search_ends_within_a_tenth_of_the_highest_load(first, most):
    search, blank = Search(p99_ms=20, first=first), Meter().result(0, 5)
    while typists := search.next_typists():
        latency = Percentiles.of([20 if typists <= most else 21])
        search.steps.append(
            replace(blank, typists=typists, latency_ms=latency, generator_limited=typists > most)
        )
    assert most / 1.1 <= search.as_json()["typists"] <= most
    assert "generator itself" in search.verdict()
