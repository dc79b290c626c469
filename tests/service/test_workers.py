import os
import signal
import sys
from pathlib import Path

import psutil
import pytest

from foreword import Client
from tests.servers import eventually
from tests.wire import typing


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_dead_workers_are_replaced_and_a_typist_loses_nothing(start_server, small_model):
    server = start_server("--model-file", small_model, "--workers", 2, "--metrics", "127.0.0.1:0")
    supervisor = psutil.Process(server.process.pid)
    with (
        Client(server.target, timeout=60) as client,
        typing(client.stream().suggest, ["how are "]) as replies,
    ):
        eventually(lambda: len(replies) > 20)
        first_workers = supervisor.children()
        assert len(first_workers) == 2
        for worker in first_workers:
            worker.kill()
        eventually(lambda: len(server.events("model ready")) == 4)
        answered = len(replies)
        eventually(lambda: len(replies) > answered + 1)
    assert server.metric("foreword_worker_starts_total") == 4
    assert server.metric("foreword_requests_total", code="OK") >= len(replies)
    workers = supervisor.children()
    assert server.stop() == 0
    assert all(map(has_ended, workers))


@pytest.mark.skipif(sys.platform != "linux", reason="The batch policy is Linux's.")
def test_the_threads_that_pass_messages_do_not_preempt_each_other(start_server, small_model):
    server = start_server("--model-file", small_model)
    tasks = Path(f"/proc/{server.process.pid}/task")
    grpcs = [each for each in tasks.iterdir() if (each / "comm").read_text() == "event_engine\n"]
    assert grpcs
    for thread in (server.process.pid, *(int(each.name) for each in grpcs)):
        assert os.sched_getscheduler(thread) == os.SCHED_BATCH


def test_ctrl_c_stops_every_worker_even_in_a_background_job(start_server, small_model):
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        server = start_server("--model-file", small_model, "--workers", 2)
    finally:
        signal.signal(signal.SIGINT, usual)
    os.killpg(server.process.pid, signal.SIGINT)
    assert server.process.wait(30) == 0
    assert "Traceback" not in server.output


def test_workers_do_not_outlive_a_killed_supervisor(start_server, small_model):
    server = start_server("--model-file", small_model, "--workers", 2)
    workers = psutil.Process(server.process.pid).children()
    server.process.kill()
    eventually(lambda: all(map(has_ended, workers)))
