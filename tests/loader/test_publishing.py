import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from foreword.errors import DamagedModelError, ForewordError, InvalidRequestError, UnknownModelError
from foreword.model.file import ModelFile
from foreword.redis.address import Address
from foreword.redis.connection import FullError, connect
from foreword.redis.layout import RECORDS
from foreword_loader import publishing, publishing_versions
from foreword_loader.publishing import Load, publish
from foreword_loader.publishing_versions import Versions
from tests.servers import environment, eventually
from tests.tables import random_model


@pytest.fixture(scope="module")
def models(tmp_path_factory, small_model):
    """Four of about 4 MB."""
    folder = tmp_path_factory.mktemp("publishing")
    paths = (random_model(folder / f"{n}.fwd", small_model, 2000, 2000, n) for n in range(4))
    return list(map(ModelFile, paths))


@pytest.fixture
def client(redis_server):
    with connect(Address.parse(redis_server.url)) as client:
        yield client


@pytest.fixture
def versions(client):
    return Versions(client, "default")


def lasting_keys(server):
    return {key for key in server.client.scan_iter(count=1000) if server.client.ttl(key) == -1}


def assert_holds_only(server, versions, live, previous=None):
    record = versions.read()
    editions = list(filter(None, [record.live, record.previous]))
    assert [e.version for e in editions] == [m.version for m in filter(None, [live, previous])]
    assert all(map(versions.is_whole, editions))
    assert record.loading is None
    assert lasting_keys(server) == {RECORDS}.union(*(e.set_keys + e.head_keys for e in editions))


def interrupt_next_load(monkeypatch, interruption):
    commands = Load.commands

    def interrupted(load):
        monkeypatch.setattr(Load, "commands", commands)
        for number, command in enumerate(commands(load)):
            if number == 10:
                interruption()
            yield command

    monkeypatch.setattr(Load, "commands", interrupted)


def limit_memory(server, spare, policy="noeviction"):
    server.client.config_set("maxmemory-policy", policy)
    server.client.config_set("maxmemory", server.client.info("memory")["used_memory"] + spare)


def test_one_version_is_kept_for_rollback_and_older_ones_linger_for_readers(
    redis_server, client, versions, models
):
    first, *_ = [publish(client, model, "default").edition for model in models[:3]]
    assert_holds_only(redis_server, versions, models[2], models[1])
    assert all(redis_server.client.ttl(key) > 0 for key in first.set_keys)
    assert max(map(len, first.set_keys + first.head_keys)) < 60
    versions.roll_back()
    assert_holds_only(redis_server, versions, models[1], models[2])
    publish(client, models[3], "default", keep_previous=False)
    assert_holds_only(redis_server, versions, models[3])
    with pytest.raises(ForewordError, match="no previous version"):
        versions.roll_back()


def test_loading_the_live_version_again_only_repairs_it(redis_server, client, versions, models):
    publish(client, models[0], "default")
    edition = publish(client, models[1], "default").edition
    assert publish(client, models[1], "default") == (edition, False, "")
    redis_server.client.delete(edition.set_keys[3])
    assert publish(client, models[1], "default").loaded
    assert_holds_only(redis_server, versions, models[1], models[0])


def test_a_damaged_version_is_not_rolled_back_to(redis_server, client, versions, models):
    first = publish(client, models[0], "default").edition
    publish(client, models[1], "default")
    redis_server.client.delete(first.head_keys[0])
    with pytest.raises(DamagedModelError):
        versions.roll_back()
    assert versions.read().live.version == models[1].version


def test_drop_frees_everything_even_in_a_full_redis(redis_server, client, versions, models):
    for model in models[:2]:
        publish(client, model, "default")
    limit_memory(redis_server, -4_000_000)
    assert len(versions.drop()) == 2
    assert redis_server.client.keys() == [RECORDS]
    with pytest.raises(UnknownModelError):
        versions.drop()


KILLED_IN_MID_LOAD = """
import itertools, os, signal
from foreword_cli.main import main
from foreword_loader import publishing
from foreword_loader.publishing import Load

def some_commands(load, commands=Load.commands):
    yield from itertools.islice(commands(load), 10)
    os.kill(os.getpid(), signal.SIGKILL)

publishing._COMMANDS_PER_PIPELINE = 5
Load.commands = some_commands
main()
"""


def test_a_killed_loader_leaves_orphans_that_the_next_one_clears(
    redis_server, client, versions, models
):
    publish(client, models[0], "default")
    before = redis_server.client.dbsize()
    arguments = ["load", models[2].path, "--redis", redis_server.url]
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_IN_MID_LOAD, *arguments], env=environment()
    )
    assert killed.returncode == -signal.SIGKILL
    eventually(lambda: redis_server.client.info()["connected_clients"] == 2)
    record = versions.read()
    assert record.loading
    assert redis_server.client.dbsize() > before
    assert record.live.version == models[0].version
    assert versions.is_whole(record.live)
    publish(client, models[1], "default")
    assert_holds_only(redis_server, versions, models[1], models[0])


def test_an_overtaken_load_gives_way_and_clears_up(
    redis_server, client, versions, models, monkeypatch
):
    publish(client, models[0], "default")
    interrupt_next_load(monkeypatch, lambda: redis_server.load(models[2].path))
    with pytest.raises(ForewordError, match="given way"):
        publish(client, models[1], "default")
    assert_holds_only(redis_server, versions, models[2], models[0])
    assert not versions.read().orphans


def test_of_racing_loaders_at_least_one_wins_whole(redis_server, versions, models):
    with ThreadPoolExecutor(4) as pool:
        loads = [pool.submit(redis_server.load, model.path) for model in models]
    winners = {load.result() for load in loads if not load.exception()}
    assert all("given way" in str(load.exception()) for load in loads if load.exception())
    record, by_version = versions.read(), {model.version: model for model in models}
    assert record.live.version in winners
    previous = record.previous and by_version[record.previous.version]
    assert_holds_only(redis_server, versions, by_version[record.live.version], previous)


@pytest.mark.parametrize("policy", ["noeviction", "allkeys-lru"])
def test_a_load_that_cannot_fit_is_refused_before_it_evicts_anything(
    redis_server, client, versions, models, policy
):
    publish(client, models[0], "default")
    limit_memory(redis_server, 2_000_000, policy)
    with pytest.raises(FullError, match="MB of memory free"):
        publish(client, models[1], "default")
    assert_holds_only(redis_server, versions, models[0])


def test_running_out_of_memory_in_mid_load(redis_server, client, versions, models, monkeypatch):
    publish(client, models[0], "default")
    interrupt_next_load(monkeypatch, lambda: limit_memory(redis_server, 500_000))
    with pytest.raises(FullError, match="out of memory"):
        redis_server.load(models[1].path)
    assert_holds_only(redis_server, versions, models[0])


def test_the_rollback_version_makes_room_if_nothing_else_will(
    redis_server, client, versions, models, monkeypatch
):
    for module in (publishing, publishing_versions):
        monkeypatch.setattr(module, "GRACE_SECONDS", 0)
    for model in models[:2]:
        publish(client, model, "default")
    limit_memory(redis_server, 2_000_000)
    assert "to make room" in publish(client, models[2], "default").warning
    assert_holds_only(redis_server, versions, models[2], models[1])


def test_no_command_is_used_that_a_managed_redis_forbids(start_redis, models):
    forbidden = ("-@admin", "-@dangerous", "-memory", "-scan", "-client", "-script")
    server = start_redis("--user", "ann", "on", ">p", "~foreword:*", "+@all", *forbidden)
    with connect(Address.parse(f"redis://ann:p@127.0.0.1:{server.port}")) as client:
        for model in models[:3]:
            publish(client, model, "default")
        versions = Versions(client, "default")
        assert versions.roll_back().live.version == models[1].version
        assert len(versions.drop()) == 2


@pytest.mark.parametrize("name", ["", "{tag}", "a:b", "two words", "é", "a\n", "x" * 65])
def test_a_name_cannot_reach_into_the_key_space(models, name):
    with pytest.raises(InvalidRequestError):
        Load(models[0], name)


@pytest.mark.parametrize(
    ("stored", "message"), [('{"format": 2}', "format 2"), ("[", "HDEL"), ("[]", "HDEL")]
)
def test_a_record_that_cannot_be_read_is_left_alone(redis_server, client, models, stored, message):
    redis_server.client.hset(RECORDS, "default", stored)
    with pytest.raises(DamagedModelError, match=message):
        publish(client, models[0], "default")
    assert redis_server.client.keys() == [RECORDS]
