import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.metronome import play
from foreword_simulator.load import Load
from tests.servers import eventually


def test_every_key_is_answered_and_a_stall_counts_from_when_each_was_due(start_server, small_model):
    server = start_server("--model-file", small_model, "--metrics", "127.0.0.1:0")

    def stall():
        eventually(lambda: server.metric("foreword_requests_total") > 20)
        with server.frozen():
            time.sleep(0.5)

    with ThreadPoolExecutor() as pool:
        stalled = pool.submit(stall)
        tally, _ = play(server.target, ["how are you today"], Load(typists=10, pace=20, seconds=3))
        stalled.result()
    assert (len(tally.latencies_ms), tally.errors) == (600, 0)
    assert server.metric("foreword_requests_total") == 600 + 10
    assert sum(latency > 100 for latency in tally.latencies_ms) > 50
