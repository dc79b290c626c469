import asyncio
import gc
import itertools
import weakref

import grpc
import pytest

from foreword import Client, Policy, Predictor
from foreword.redis.layout import RECORDS
from foreword_service.access.tokens import Grant
from foreword_service.models.redis_catalog import RedisCatalog
from tests.servers import eventually, run_foreword
from tests.wire import RawStream, channel_to, is_serving, typing

WORDS = ["how", "are", "you", "thank", "the", "for", "very", "much", "see", "good", "day", "on"]
TEXTS = [" ".join(words) + " " for words in itertools.product(WORDS, repeat=4)]


@pytest.fixture(scope="module")
def other_model(build_model):
    return build_model(["How are the cats? Thank the dog for the good day."] * 3)


def words_of(suggestions):
    return [suggestion.text for suggestion in suggestions]


def test_reload_and_rollback_under_traffic_fail_nothing_and_mix_nothing(
    redis_server, start_server, small_model, other_model
):
    first = redis_server.load(small_model)
    with channel_to(start_server("--redis", redis_server.url)) as channel:
        with typing(RawStream(channel).ask, TEXTS) as replies:
            eventually(lambda: replies)
            second = redis_server.load(other_model)
            eventually(lambda: replies[-1][1].model_version == second)
            run_foreword("models", "rollback", "--redis", redis_server.url)
            eventually(lambda: replies[-1][1].model_version == first)
        truth = {first: Predictor.open(small_model), second: Predictor.open(other_model)}
        for text, reply in replies:
            assert not reply.degraded
            assert words_of(reply.suggestions) == words_of(truth[reply.model_version].suggest(text))


def test_answers_are_degraded_while_redis_is_frozen_gone_or_empty(
    redis_server, start_server, small_model
):
    redis_server.load(small_model)
    server = start_server(
        *("--redis", redis_server.url, "--redis-timeout-ms", 300, "--metrics", "127.0.0.1:0")
    )
    truth, uncached, degraded = Predictor.open(small_model), iter(TEXTS), []
    with channel_to(server) as channel:
        stream = RawStream(channel)

        def is_full(text):
            reply = stream.ask(text)
            assert reply.suggestions
            if reply.degraded:
                degraded.append(text)
            else:
                assert words_of(reply.suggestions) == words_of(truth.suggest(text))
            return not reply.degraded

        def assert_degraded():
            assert not is_full(next(uncached))
            eventually(lambda: not is_serving(channel, "store"))
            assert is_serving(channel)

        def assert_recovers():
            eventually(lambda: is_full(degraded[-1]))  # So a degraded answer was not cached.
            eventually(lambda: is_serving(channel, "store"))

        with redis_server.frozen():
            assert_degraded()
        assert_recovers()
        redis_server.kill()
        assert_degraded()
        redis_server.start()
        eventually(lambda: "has left Redis" in server.output)
        assert_degraded()
        redis_server.load(small_model)
        assert_recovers()
    assert server.metric("foreword_degraded_replies_total") == len(degraded)


def test_a_reply_that_lacks_its_look_ahead_is_degraded(redis_server, start_server, small_model):
    redis_server.load(small_model)
    server = start_server("--redis", redis_server.url)
    with Client(server.target) as client:
        whole = client.suggest("How are y")
        redis_server.kill()
        reply = client.suggest("How are y", look_ahead=True)
    assert (reply.suggestions, reply.degraded, reply.look_ahead) == (whole.suggestions, True, [])
    assert "Degraded" in run_foreword("predict", "See you ", "--target", server.target).stderr


def test_a_server_waits_for_its_first_model_and_follows_a_drop(
    redis_server, start_server, small_model
):
    server = start_server("--redis", redis_server.url, "--only", "default")
    with channel_to(server) as channel:
        stream = RawStream(channel)
        assert not is_serving(channel)
        assert "foreword load" in stream.ask("how").error.message
        redis_server.load(small_model, "other")
        redis_server.load(small_model)
        assert stream.ask("how").suggestions
        assert stream.ask("how", model="other").error.code == grpc.StatusCode.NOT_FOUND.value[0]
        eventually(lambda: is_serving(channel))
        run_foreword("models", "drop", "default", "--redis", redis_server.url)
        eventually(lambda: stream.ask("how").error.code == grpc.StatusCode.NOT_FOUND.value[0])


async def test_a_replaced_model_is_freed_and_a_damaged_record_replaces_nothing(
    redis_server, small_model, other_model
):
    redis_server.load(small_model)
    catalog = RedisCatalog(redis_server.url, Policy(), 10)
    await catalog.start()
    old = weakref.ref((await catalog.get("default", Grant())).model)
    try:
        async with asyncio.timeout(30):
            version = redis_server.load(other_model)
            while old():
                gc.collect()
                await asyncio.sleep(0.02)
            redis_server.client.hset(RECORDS, "default", "{")
            while catalog.whole:  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        assert (await catalog.get("default", Grant())).store.version == version
    finally:
        await catalog.close()


def test_sigterm_finishes_answers_ends_idle_streams_and_the_client_loses_nothing(
    redis_server, start_server, small_model
):
    redis_server.load(small_model)
    server = start_server("--redis", redis_server.url)
    with channel_to(server) as channel, Client(server.target, timeout=60) as client:
        idle, waiting = RawStream(channel), RawStream(channel)
        idle.ask("how")
        with typing(client.stream().suggest, ["how"]) as replies:
            eventually(lambda: replies)
            with redis_server.frozen():
                waiting.send("thank you very ")
                idle.ask("how"), idle.ask("how")  # By now the server has read the other.
                server.process.terminate()
                code, message = idle.ending()
            assert (code, "shutting down" in message) == (grpc.StatusCode.UNAVAILABLE, True)
            assert next(waiting.call).suggestions[0].text == "much"
            assert server.process.wait(30) == 0
            answered = len(replies)
            start_server("--redis", redis_server.url, "--listen", server.target)
            eventually(lambda: len(replies) > answered + 1)
    assert '"level": "error"' not in server.output


@pytest.mark.full
def test_full_answers_return_after_a_failover(redis_cluster, start_server, small_model):
    version = redis_cluster.load(small_model)
    (primary,) = (node for node in redis_cluster.nodes if node.client.keys("foreword:model:*:0"))
    redis_cluster.add_replica(primary)
    # The URL names the very node that is lost.
    with channel_to(start_server("--redis", primary.url)) as channel:
        stream = RawStream(channel)
        assert not stream.ask("how are ").degraded
        primary.kill()
        assert stream.ask("thank you very ").degraded
        eventually(lambda: not stream.ask("thank you very ").degraded, 60)
        reply = stream.ask("thank you very ")
        assert (reply.suggestions[0].text, reply.model_version) == ("much", version)
        eventually(lambda: is_serving(channel, "store"))
