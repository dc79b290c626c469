"""Locust patches any process that imports it, so every test runs it as a command."""

import json
import re
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
import trustme
from playwright.sync_api import expect

import foreword_simulator
from foreword.v1.predictor_pb2 import Error
from tests.scripted import dead_target, wait_until
from tests.servers import Server

pytest_plugins = ["tests.browser"]
pytestmark = pytest.mark.full

LOCUST = [sys.executable, "-m", "locust", "--only-summary"]
LOCUST += ["-f", Path(foreword_simulator.__file__).with_name("locustfile.py")]
LOAD = ["--users", "4", "--spawn-rate", "4", "--pace", "20", "--reply-seconds", "10"]


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(*arguments):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = subprocess.Popen([*LOCUST, *arguments], stdin=subprocess.DEVNULL, **pipes)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def headless(start):
    """Starts locust, alone or as the master of some workers."""

    def headless(target, *arguments, workers=0):
        arguments = ["--headless", "--host", target, *LOAD, *arguments]
        if workers:
            port = free_port()
            arguments += ["--master", "--master-bind-host", "127.0.0.1", "--master-bind-port", port]
            arguments += ["--expect-workers", str(workers)]
            for _ in range(workers):
                start("--worker", "--master-host", "127.0.0.1", "--master-port", port)
        return start(*arguments)

    return headless


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


def finish(process):
    """The exit code, the numbers of keys and of failures, and all the output."""
    output = "".join(process.communicate(timeout=120))
    keys, failures = re.search(r"Aggregated +(\d+) +(\d+)\(", output).groups()
    assert "Traceback" not in output
    return process.returncode, int(keys), int(failures), output


def stop_after_some_keys(process, service):
    wait_until(lambda: len(service.requests) > 40, 120)
    process.terminate()


@pytest.mark.parametrize("workers", [0, 2])
def test_users_hold_a_stream_each_and_every_key_is_counted_once(service, headless, workers):
    code, keys, failures, output = finish(headless(service.target, "-t", "3s", workers=workers))
    assert (code, keys, failures, service.streams) == (0, len(service.requests), 0, 4)
    assert ("Offered/s" in output) == (not workers)


def test_tls_with_a_token(small_model, headless, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "pem")
    tls = "--tls-cert", tmp_path / "pem", "--tls-key", tmp_path / "pem"
    with Server("--model-file", small_model, *tls, "--token", "sesame") as server:
        trusting = server.target, "-t", "3s", "--tls-ca", tmp_path / "ca"
        code, keys, failures, _ = finish(headless(*trusting, "--token", "sesame"))
        assert (code, failures) == (0, 0)
        assert keys > 4
        code, keys, _, output = finish(headless(*trusting, "--token", "wrong"))
        assert (code, keys) == (1, 0)
        assert output.count("/ERROR/") == 1


def test_a_refused_key_fails_the_run(service, headless):
    service.before_reply = lambda request, _: len(request.text) == 2 and Error(code=3, message="No")
    code, keys, failures, _ = finish(headless(service.target, "-t", "3s"))
    assert (code, 0 < failures < keys) == (1, True)


@pytest.mark.parametrize("workers", [0, 2])
def test_keys_that_still_wait_at_the_end_are_failures(service, headless, workers):
    service.running.clear()
    code, keys, failures, output = finish(headless(service.target, "-t", "3s", workers=workers))
    assert (code, keys, failures) == (1, 4, 4)
    assert "when the run ended" in output


def test_a_pause_in_mid_run_fails_the_keys_that_it_made_late(service, headless):
    run = headless(service.target, "--reply-seconds", "0.5")
    wait_until(lambda: len(service.requests) > 8, 120)
    service.running.clear()
    with pytest.raises(subprocess.TimeoutExpired):
        run.wait(2)
    service.running.set()
    stop_after_some_keys(run, service)
    code, _, failures, output = finish(run)
    assert (code, failures > 8) == (1, True)
    assert "No reply within 0.5 s" in output


@pytest.mark.parametrize(
    ("arguments", "workers", "advice"),
    [
        (["--messages", "missing.txt"], 0, "missing.txt"),
        (["--messages", "missing.txt"], 2, "missing.txt"),
        (["--model", "missing"], 0, "no such model"),
        (["--hold-p99", "20"], 1, "one process"),
    ],
)
def test_a_bad_setting_gets_one_message(service, headless, arguments, workers, advice):
    code, _, _, output = finish(headless(service.target, *arguments, workers=workers))
    assert (code, output.count(advice)) == (1, 1)


def refusing_a_fourth_stream():
    serving = []

    def refuse(request, context):
        if context not in serving:
            serving.append(context)
        return sum(other.is_active() for other in serving) > 3 and Error(code=8, message="Full")

    return refuse


def test_the_search_finds_the_highest_load(service, headless):
    service.before_reply = refusing_a_fourth_stream()
    code, _, _, output = finish(headless(service.target, "--hold-p99=5000", "--step-seconds=0.5"))
    assert code == 0
    assert ": 3 typists" in output


def test_each_run_from_the_page_has_its_own_settings(service, start, page):
    port = free_port()
    locust = start("--web-host", "127.0.0.1", "--web-port", port, "--host", service.target, *LOAD)
    wait_until(lambda: psutil.Process(locust.pid).net_connections(), 120)
    url = f"http://127.0.0.1:{port}"

    def swarm(**fields):
        form = {"user_count": 2, "spawn_rate": 2, "host": service.target, **fields}
        return page.request.post(f"{url}/swarm", form=form).json()

    page.goto(url)
    page.get_by_text("Custom parameters").click()
    page.get_by_label("Messages").fill("missing.txt")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("alert")).to_contain_text("missing.txt", timeout=60_000)
    assert "--pace takes a number" in swarm(pace="fast")["message"]
    with dead_target() as dead:
        assert dead in swarm(host=dead)["message"]

    for model, service.token in (("default", "first"), ("reversed", "second")):
        assert swarm(model=model, token=service.token)["success"]
        service.requests.clear()
        wait_until(lambda: len(service.requests) > 4, 60)
        page.request.post(f"{url}/stop")
        assert {request.model for request in service.requests} == {model}

    service.before_reply = refusing_a_fourth_stream()
    swarm(hold_p99=5000, step_seconds=0.5)
    wait_until(lambda: ": 3 typists" in json.dumps(page.request.get(f"{url}/logs").json()), 120)
    assert locust.poll() is None
