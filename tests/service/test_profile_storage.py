"""Profiles are neither lost nor leaked, whatever Redis and other callers do."""

import json
import random
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256

import grpc
import jwt
import pytest

from foreword import Client, ForewordError
from foreword.errors import OverloadedError, UnsupportedError
from foreword.redis.register import EXPIRIES
from foreword.v1 import predictor_pb2 as pb
from tests.servers import Sentinel, eventually, run_foreword
from tests.wire import is_serving

KEY = secrets.token_hex(32)
NAME = sha256(KEY.encode()).hexdigest()
LIST = f"foreword:profile:{NAME}"


@pytest.fixture
def serve(start_server, small_model):
    """A client of a new server, which it has as `server`."""
    clients = []

    def start(redis, *flags, url=None):
        redis.load(small_model)
        server = start_server("--redis", url or redis.url, "--metrics", "127.0.0.1:0", *flags)
        clients.append(client := Client(server.target, timeout=60))
        client.server = server
        return client

    yield start
    for client in clients:
        client.close()


def uses(client, key=KEY):
    return {phrase.text: phrase.uses for phrase in client.export_profile(key)}


def learns(client, text):
    with suppress(ForewordError):
        client.learn(KEY, text)
        return True


def test_only_a_policy_that_spares_profiles_may_hold_them(start_redis, serve):
    redis = start_redis("--maxmemory", "8mb", "--maxmemory-policy", "volatile-lru")
    client = serve(redis)
    client.learn(KEY, "hello")
    for number in range(200):
        redis.client.set(f"cache:{number}", bytes(100_000), ex=1000)
    assert redis.client.info("stats")["evicted_keys"]
    assert uses(client)["hello"] == 1
    redis.client.config_set("maxmemory-policy", "allkeys-lru")
    with pytest.raises(UnsupportedError, match="allkeys-lru"):
        client.learn(KEY, "hello")
    redis.client.execute_command("ACL SETUSER default -info")
    client.learn(KEY, "hello"), client.learn(KEY, "hello")
    assert client.server.output.count("will not tell its maxmemory-policy") == 1


@pytest.mark.parametrize("change", [("learn", "anew"), ("forget", "absent")])
def test_format_1_loses_its_expiry_at_once_and_its_clear_text_at_the_next_change(
    redis_server, serve, change
):
    redis = redis_server.client
    redis.rpush(LIST, *[" <s>\t ask\tAsk zorb\tZorb"] * 2, "1:0123456789abcdef")
    redis.expire(LIST, 1000)
    redis.zadd(EXPIRIES, {NAME: int(time.time()) + 1000})
    client = serve(redis_server)
    eventually(lambda: redis.ttl(LIST) == -1)
    getattr(client, change[0])(KEY, change[1])
    assert b"zorb" not in b"".join(redis.lrange(LIST, 0, -1))
    assert uses(client)["ask Zorb"] == 2


def test_the_expired_are_swept(redis_server, serve):
    client, other = serve(redis_server), secrets.token_hex(32)
    client.learn(KEY, "hello"), client.learn(other, "hello")
    redis_server.client.zadd(EXPIRIES, {NAME: time.time() - 5})
    eventually(lambda: redis_server.client.zcard(EXPIRIES) == 1)
    assert not uses(client)
    assert uses(client, other)


def test_redis_never_sees_a_sentence_and_a_retry_counts_once(start_redis, serve):
    redis = start_redis("--appendonly", "yes", "--appendfsync", "always")
    client = serve(redis)
    first = pb.LearnRequest(profile_key=KEY, text="meet Zorblat", request_id="first")
    client.stub.Learn(first)
    client.learn(KEY, "meet Zorblat")
    client.forget(KEY, "meet")
    client.stub.Learn(first)
    assert uses(client) == {"Zorblat": 2}
    written = b"".join(path.read_bytes() for path in redis.folder.rglob("*.aof"))
    assert LIST.encode() in written
    assert b"orblat" not in written
    assert KEY.encode() not in written


def test_racing_changes_lose_nothing_and_leave_no_profile_unregistered(redis_server, serve):
    client, words = serve(redis_server), [f"zorb{letter}" for letter in "abcdefgh"]
    client.learn(KEY, " ".join(words))
    with ThreadPoolExecutor(16) as pool:
        jobs = [
            pool.submit(call, KEY, text)
            for word in words
            for call, text in ((client.forget, word), (client.learn, "hello"))
        ]
        assert [job.result() for job in jobs] == [None] * 16
        assert uses(client) == {"hello": 8, "<s> hello": 8}
        for _ in range(50):
            list(
                pool.map(lambda f: f(), [lambda: learns(client, "hi"), lambda: client.forget(KEY)])
            )
            assert redis_server.client.zscore(EXPIRIES, NAME) or not redis_server.client.exists(
                LIST
            )


def test_a_subject_has_a_quota_and_the_operator_counts_and_purges(redis_server, serve, tmp_path):
    def profiles(*arguments):
        return run_foreword("profiles", *arguments, "--redis", redis_server.url).stdout

    def client_of(subject):
        token = jwt.encode({"sub": subject, "exp": time.time() + 600}, jwt.Key.load(KEY, "HS256"))
        return Client(server.target, token=token)

    (tmp_path / "jwt").write_text(KEY)
    server = serve(redis_server, "--jwt-key", tmp_path / "jwt", "--profile-quota", 2).server
    keys = [secrets.token_hex(32) for _ in range(4)]
    with client_of("ann") as ann, client_of("bob") as bob:
        for key in (keys[0], keys[1], keys[0]):
            ann.learn(key, "hello")
        with pytest.raises(OverloadedError, match="--profile-quota"):
            ann.learn(keys[2], "hello")
        bob.learn(keys[3], "hello")
        ann.forget(keys[0])
        ann.learn(keys[2], "hello")
        assert [event["subject"] for event in server.events("new profile refused")] == ["ann"]
        counted = json.loads(profiles("count", "--json"))
        assert counted == {"profiles": 3, "subjects": {"ann": 2, "bob": 1}}
        assert "removed: 2" in profiles("purge", "--subject", "ann")
        assert [bool(uses(bob, key)) for key in keys] == [False, False, False, True]
    profiles("purge", "--all", "--yes")
    assert not redis_server.client.keys("*profile*")


def test_a_full_profile_is_exported_whole_in_pages(redis_server, serve):
    client, draw = serve(redis_server), random.Random(0)
    pairs = [consonant + vowel for consonant in "bdfglmnrtvz" for vowel in "aeiou"]
    words = list(dict.fromkeys("".join(draw.choices(pairs, k=5)) for _ in range(60_000)))
    for start in range(0, len(words), 800):
        client.learn(KEY, " ".join(words[start : start + 800]))
    first = client.stub.ExportProfile(pb.ExportProfileRequest(profile_key=KEY))
    texts = [phrase.text for phrase in client.export_profile(KEY)]
    assert len(first.phrases) < len(texts) == len(set(texts))
    assert set(words) <= set(texts)
    client.learn(KEY, "hello")
    stale = pb.ExportProfileRequest(profile_key=KEY, page_token=first.next_page_token)
    with pytest.raises(grpc.RpcError, match="has changed"):
        client.stub.ExportProfile(stale)


def test_a_demoted_primary_shows_in_health_and_its_connections_are_dropped(
    redis_server, start_redis, serve
):
    client, other = serve(redis_server), start_redis("--repl-diskless-sync-delay", 60)
    client.learn(KEY, "hello")
    redis_server.client.replicaof("127.0.0.1", other.port)
    eventually(lambda: not is_serving(client.channel, "store"))
    assert not learns(client, "lost")
    redis_server.client.replicaof("no", "one")
    client.learn(KEY, "hello")
    assert uses(client) == {"hello": 2, "<s> hello": 2}
    eventually(lambda: is_serving(client.channel, "store"))


@pytest.fixture
def pair(start_redis):
    """A primary and its replica."""
    primary = start_redis("--repl-diskless-sync-delay", 0)
    replica = start_redis("--replicaof", "127.0.0.1", primary.port)
    eventually(lambda: replica.client.info()["master_link_status"] == "up")
    return primary, replica


@pytest.fixture
def sentinel(pair):
    with Sentinel(pair[0]) as started:
        yield started


def test_learning_follows_an_address_that_moves_to_the_new_primary(pair, serve, tmp_path):
    (old, new), address = pair, tmp_path / "s"
    address.symlink_to(old.socket)
    client = serve(old, url=f"unix://{address}")
    client.learn(KEY, "hello")
    eventually(lambda: new.client.llen(LIST) == 2)
    new.client.replicaof("no", "one")
    address.unlink(), address.symlink_to(new.socket)
    old.client.replicaof("127.0.0.1", new.port)
    client.learn(KEY, "hello there")
    client.forget(KEY, "there")
    assert eventually(lambda: uses(client) == {"hello": 2, "<s> hello": 2})


@pytest.mark.full
def test_sentinel_is_followed_through_a_failover(pair, sentinel, serve, small_model):
    old, new = pair
    url = f"redis+sentinel://127.0.0.1:{sentinel.port}/main"
    run_foreword("load", small_model, "--redis", url)
    client = serve(old, url=url)
    client.learn(KEY, "hello")
    eventually(lambda: new.client.llen(LIST) == 2 and sentinel.client.sentinel_slaves("main"))
    old.kill()
    eventually(lambda: learns(client, "again"), 60)
    eventually(lambda: not client.suggest("How are ", profile_key=KEY).degraded)
    assert {"hello", "again"} <= uses(client).keys()
