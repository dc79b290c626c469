import asyncio
import itertools
import time

import grpc
import pytest

from foreword.v1.predictor_pb2 import PredictRequest, PredictResponse
from foreword_service.access.callers import MAX_WAITING_CALLS, READS_PER_CALLER, TURN
from foreword_service.access.guard import READ_SLOTS, Guard, RefusedError
from foreword_service.access.tokens import Grant
from foreword_service.calls import Call
from foreword_service.settings import Limits
from tests.servers import eventually
from tests.wire import RawStream, channel_to, predict_method, typing


async def suggest(guard, peer, served, text=""):
    async def read():
        return PredictRequest(text=text)

    async def handle(*_):
        served.append(peer)
        return PredictResponse()

    try:
        await guard.call(Call("Suggest", "", PredictRequest, handle), None, peer, read)
    except RefusedError as refused:
        return refused.status


async def test_a_flood_waits_behind_other_callers_and_its_excess_is_refused():
    guard, served = Guard(), []
    flood = [suggest(guard, "flood", served) for _ in range(2000)]
    statuses = await asyncio.gather(*flood, suggest(guard, "typist", served))
    assert served.index("typist") == TURN
    assert served.count("flood") == TURN + MAX_WAITING_CALLS
    assert {(status.code, status.http) for status in statuses if status} == {
        (grpc.StatusCode.RESOURCE_EXHAUSTED, 429)
    }


async def test_a_large_request_waits_for_more_turns():
    guard, served = Guard(), []
    large = asyncio.create_task(suggest(guard, "large", served, "x" * 1_000_000))
    for _ in range(10):
        await asyncio.create_task(suggest(guard, "small", served))
    await large
    assert served[-1] == "large"


@pytest.mark.parametrize(("callers", "most"), [(1, READS_PER_CALLER), (100, READ_SLOTS)])
async def test_only_a_few_large_requests_are_held_at_once(callers, most):
    guard, held = Guard(), [0]

    async def read():
        held.append(held[-1] + 1)
        await asyncio.sleep(0)
        return PredictRequest(text="x" * 100_000)

    async def handle(*_):
        await asyncio.sleep(0)
        held.append(held[-1] - 1)
        return PredictResponse()

    call = Call("Suggest", "", PredictRequest, handle)
    await asyncio.gather(*(guard.call(call, None, str(n % callers), read) for n in range(100)))
    assert (len(held), max(held)) == (201, most)


async def test_past_the_rate_limit_single_calls_are_refused_for_that_caller_only():
    guard, served = Guard(limits=Limits(rate=5)), []
    statuses = await asyncio.gather(*(suggest(guard, "flood", served) for _ in range(50)))
    assert 5 <= len(served) < 50
    assert "5 requests a second" in statuses[-1].message
    assert await suggest(guard, "typist", served) is None


def test_a_subject_is_one_caller_on_any_connection_until_it_leaves():
    guard = Guard()
    ann = guard.caller(Grant("ann"), "one")
    guard.sweep()
    assert guard.caller(Grant("ann"), "two") is ann is not guard.caller(Grant(), "one")
    guard.sweep(), guard.sweep()
    assert guard.caller(Grant("ann"), "one") is not ann


@pytest.mark.full
def test_streams_are_limited_in_number_idleness_and_rate(start_server, small_model):
    server = start_server(
        *("--model-file", small_model, "--max-streams", 2, "--idle-seconds", 4),
        *("--rate-limit", 100),
    )
    with channel_to(server) as channel:
        started, request = time.monotonic(), PredictRequest(text="how").SerializeToString()
        replies = list(predict_method(channel)(iter([request] * 150)))
        assert [bool(reply.suggestions) for reply in replies] == [True] * 150
        assert time.monotonic() - started > 0.45  # Slowed, and not refused.

        def admitted():
            stream = RawStream(channel)
            try:
                return stream.ask("how") and stream
            except grpc.RpcError as refusal:
                assert refusal.code() is grpc.StatusCode.RESOURCE_EXHAUSTED

        first, second = admitted(), admitted()
        assert not admitted()
        assert eventually(admitted)
        endings = sorted([first.ending()[1], second.ending()[1]])
        assert "gave way" in endings[0]
        assert "idle or unread" in endings[1]


@pytest.mark.full
def test_a_client_that_never_reads_is_held_back_and_loses_its_place(start_server, small_model):
    server = start_server(
        *("--model-file", small_model, "--idle-seconds", 2, "--metrics", "127.0.0.1:0")
    )
    request = PredictRequest(max_suggestions=50).SerializeToString()
    with channel_to(server) as channel:
        deaf = predict_method(channel)(itertools.repeat(request))
        eventually(lambda: server.metric("foreword_streams_ended_total", reason="idle"), 120)
        assert server.metric("foreword_streams") == 0
        assert RawStream(channel).ask("how").suggestions
        assert server.stop() == 0
        deaf.cancel()


@pytest.mark.full
def test_thousands_of_idle_streams_leave_room_for_a_typist(start_server, small_model):
    server = start_server(
        *("--model-file", small_model, "--max-streams", 3000, "--metrics", "127.0.0.1:0")
    )

    async def crowd():
        async with grpc.aio.insecure_channel(server.target) as channel:
            idle = [predict_method(channel)() for _ in range(3000)]
            await asyncio.to_thread(eventually, lambda: server.metric("foreword_streams") == 3000)
            async with asyncio.timeout(60):
                while True:
                    typist = predict_method(channel)(iter([b""]))
                    try:
                        assert (await typist.read()).suggestions
                        break
                    except grpc.RpcError:
                        await asyncio.sleep(0.2)
            assert await asyncio.to_thread(server.stop) == 0
            assert {await call.code() for call in idle} == {grpc.StatusCode.UNAVAILABLE}

    asyncio.run(crowd())


@pytest.mark.full
def test_a_flood_on_one_connection_does_not_set_the_pace_of_another(start_server, small_model):
    # Replies must cost the server more than the client, or there is no flood.
    words = [f"word{letter}" * 2 for letter in "abcdefghijklmnopqrstuvwxyz"] * 3
    heavy = PredictRequest(text="w", max_suggestions=50, extra_words=words).SerializeToString()
    server = start_server("--model-file", small_model)

    async def flood(channel, rounds):
        call = predict_method(channel)()
        for _ in range(rounds):
            await call.write(heavy)
            await call.read()
        call.cancel()

    async def crowd():
        async with grpc.aio.insecure_channel(server.target) as channel:
            await asyncio.gather(*(flood(channel, 10) for _ in range(1000)))

    with channel_to(server) as channel, typing(RawStream(channel).ask, ["how"]) as replies:
        eventually(lambda: replies)
        asyncio.run(crowd())
    assert len(replies) > 50  # Queueing with the flood's streams, it would have had about ten.
