import secrets
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from foreword.client import Client
from foreword.errors import InvalidRequestError, OverloadedError, UnsupportedError
from foreword.redis.profiles import MOST_SENTENCES
from foreword.redis.register import EXPIRIES
from tests.corpora import WORDS
from tests.servers import RedisServer, Server, eventually, run_foreword


@pytest.fixture(scope="module")
def redis(small_model):
    with RedisServer() as server:
        server.load(small_model)
        yield server


@pytest.fixture(scope="module")
def service(redis):
    with Server("--redis", redis.url, "--workers", 2) as server:
        yield server


@pytest.fixture
def client(service):
    with Client(service.target) as client:
        yield client


@pytest.fixture
def key():
    return secrets.token_hex(32)


def bar(client, text, key=""):
    return [suggestion.text for suggestion in client.suggest(text, profile_key=key).suggestions]


def uses(client, key):
    return {phrase.text: phrase.uses for phrase in client.export_profile(key)}


def test_learn_and_forget_show_at_once_in_every_worker(service, key):
    clients = [Client(service.target) for _ in range(8)]

    def offered():
        return {"Zorb" in bar(each, "ask Zo", key) for each in clients}

    assert offered() == {False}
    clients[0].learn(key, "I met Zorb, and Zorb met me.")
    assert offered() == {True}
    clients[0].forget(key, "ZORB")
    assert offered() == {False}


def test_another_replica_follows(client, redis, start_server, key):
    with Client(start_server("--redis", redis.url).target) as other:
        assert "Zorb" not in bar(other, "ask Zo", key)
        client.learn(key, "I met Zorb, and Zorb met me.")
        time.sleep(1)
        assert "Zorb" in bar(other, "ask Zo", key)
        client.forget(key)
        time.sleep(1)
        assert "Zorb" not in bar(other, "ask Zo", key)


def test_a_profile_changes_nobody_elses_answers(client, key):
    texts = ["How are ", "How are z", ""]
    before = [client.suggest(text).suggestions for text in texts]
    client.learn(key, "How are zebras? How are zebras?")
    assert all("zebras" in bar(client, text, key) for text in texts[:2])
    for other in ("", secrets.token_hex(32)):
        assert [client.suggest(text, profile_key=other).suggestions for text in texts] == before


def test_redis_holds_only_a_hash_of_the_key_and_predict_stores_nothing(client, redis, key):
    def changes():
        return redis.client.info("persistence")["rdb_changes_since_last_save"]

    client.learn(key, "hello there")
    assert not redis.client.keys(f"*{key[:16]}*")
    assert all(redis.client.ttl(name) == -1 for name in redis.client.keys("foreword:profile:*"))
    before = changes()
    bar(client, "some private words", key)
    assert changes() == before


def test_forgetting_a_word_takes_its_possessive_and_joins_nothing(client, key):
    client.learn(key, "dear Quux Quux’s friend Quuxley")
    client.forget(key, "quux")
    assert set(uses(client, key)) == {"dear", "<s> dear", "friend", "Quuxley", "friend Quuxley"}


def test_a_concurrent_burst_loses_nothing(client, key):
    with ThreadPoolExecutor(32) as pool:
        list(pool.map(lambda word: client.learn(key, f"hello {word}"), WORDS[:400]))
    assert uses(client, key)["hello"] == 400


def test_a_profile_is_bounded_and_drops_the_oldest(client, key):
    client.learn(key, "ancient")
    for _ in range(2):
        client.learn(key, "go. " * 2000)
    assert uses(client, key) == {"go": MOST_SENTENCES, "<s> go": MOST_SENTENCES}


def test_profiles_survive_a_new_model(client, redis, build_model, key):
    client.learn(key, "I met Zorb, and Zorb met me.")
    version = redis.load(build_model(["quite another text"]), "other")
    reply = client.suggest("ask Zo", profile_key=key, model="other")
    assert (reply.model_version, reply.suggestions[0].text) == (version, "Zorb")


@pytest.mark.parametrize("weak", ["alice", "a" * 64, "0123456789abcdef" * 17])
def test_a_guessable_key_is_refused(client, weak):
    for call in (lambda: client.learn(weak, "hi"), lambda: bar(client, "hi", weak)):
        with pytest.raises(InvalidRequestError, match="random secret"):
            call()


def test_their_number_is_bounded_and_an_outage_degrades(
    redis_server, start_server, small_model, key
):
    redis_server.load(small_model)
    server = start_server("--redis", redis_server.url, "--max-profiles", 1)
    with Client(server.target) as client:
        client.learn(key, "I met Zorb, and Zorb met me.")
        with pytest.raises(OverloadedError, match="--max-profiles"):
            client.learn(secrets.token_hex(32), "hello")
        assert redis_server.client.zcard(EXPIRIES) == 1
        bar(client, "ask Zo", key)
        redis_server.kill()
        eventually(lambda: client.suggest("ask Zo", profile_key=key).degraded)
        assert "Zorb" not in bar(client, "ask Zo", key)  # Another replica may have forgotten it.
    assert "Zorb" not in server.output
    assert key not in server.output


def test_profiles_work_on_a_cluster(redis_cluster, start_server, small_model, key):
    redis_cluster.load(small_model)
    with Client(start_server("--redis", redis_cluster.url).target) as client:
        client.learn(key, "I met Zorb, and Zorb met me.")
        assert "Zorb" in bar(client, "ask Zo", key)
        client.forget(key, "zorb")
        assert "Zorb" not in uses(client, key)
        client.forget(key)
        assert uses(client, key) == {}
        for node in redis_cluster.nodes:
            node.client.config_set("maxmemory-policy", "allkeys-lfu")
            node.client.config_set("maxmemory", 1_000_000_000)
        with pytest.raises(UnsupportedError, match="allkeys-lfu"):
            client.learn(key, "hello")
    loaded = run_foreword("load", small_model, "--name", "other", "--redis", redis_cluster.url)
    assert "may evict" in loaded.stderr


def test_without_redis_learn_says_what_it_needs(start_server, small_model, key):
    with Client(start_server("--model-file", small_model).target) as client:
        with pytest.raises(UnsupportedError, match="--redis"):
            client.learn(key, "hello")
        assert bar(client, "How are ", key)[0] == "you"
