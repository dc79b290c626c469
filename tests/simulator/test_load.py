import os
import re
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

import foreword_simulator
from foreword.v1.predictor_pb2 import Error, PredictResponse
from foreword_simulator.capacity import Search
from foreword_simulator.load import Load, Meter, drive
from foreword_simulator.streams import Percentiles

LOCUSTFILE = Path(foreword_simulator.__file__).with_name("locustfile.py")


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


def locust(service, *arguments, **environment):
    command = [sys.executable, "-m", "locust", "-f", LOCUSTFILE, "--headless", "--only-summary"]
    command += ["--host", service.target, "--users", "3", "--spawn-rate", "3", "--pace", "20"]
    return subprocess.run(
        [*command, *arguments], capture_output=True, text=True, env=os.environ | environment
    )


@pytest.mark.full
def test_locust_users_hold_a_stream_each_and_report_every_keystroke(service):
    service.token = "open-sesame"
    run = locust(service, "--run-time", "2s", FOREWORD_TOKEN="open-sesame")
    assert run.returncode == 0, run.stderr
    assert service.streams == 3
    events = int(re.search(r"keystroke +(\d+)", run.stdout + run.stderr)[1])
    assert 3 < events <= len(service.requests) <= events + 3
    assert "Offered/s" in run.stdout


@pytest.mark.full
def test_locust_fails_if_requests_do(service):
    service.before_reply = lambda request, _: len(request.text) == 2 and Error(code=3, message="No")
    assert locust(service, "--run-time", "2s").returncode == 1


@pytest.mark.full
def test_locust_finds_the_highest_load(service):
    serving = []

    def refuse_a_fourth(request, context):
        if context not in serving:
            serving.append(context)
        return sum(other.is_active() for other in serving) > 3 and Error(code=8, message="Full")

    service.before_reply = refuse_a_fourth
    run = locust(service, "--hold-p99", "5000", "--step-seconds", "0.5")
    assert run.returncode == 0, run.stderr
    assert ": 3 typists" in run.stdout
