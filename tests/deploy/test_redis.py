import re
from contextlib import suppress
from pathlib import Path

from foreword import Client, ForewordError
from tests.servers import eventually, load, run_foreword

CONFIG = Path(__file__).parents[2] / "deploy/redis.conf"
KEY = "5e0c91d7a3b84f26c1d09e7f3a6b2c48"


def test_a_learn_and_the_model_survive_a_killed_redis(start_redis, start_server, small_model):
    redis = start_redis("--include", CONFIG, password="secret")
    version = redis.load(small_model)
    with Client(start_server("--redis", redis.url).target) as client:
        client.learn(KEY, "Thank you for the zorblat.")
        redis.kill()
        redis.start()

        def exported():
            with suppress(ForewordError):
                return client.export_profile(KEY)

        assert "zorblat" in [phrase.text for phrase in eventually(exported)]

    # A new replica has nothing cached.
    with Client(start_server("--redis", redis.url).target) as client:
        assert "zorblat" in [phrase.text for phrase in client.export_profile(KEY)]
        reply = client.suggest("How are ")
        assert (reply.model_version, reply.degraded) == (version, False)


def test_redis_never_evicts_and_syncs_each_write(start_redis):
    """Killing a process cannot show the second: the kernel keeps what was written."""
    settings = start_redis("--include", CONFIG).client.config_get()
    assert settings["maxmemory-policy"] == "noeviction"
    assert int(settings["maxmemory"]) > 0
    assert settings["appendfsync"] == "always"


def test_an_acl_made_from_the_documented_commands_is_enough(
    redis_cluster, start_server, small_model, build_model
):
    manual = (CONFIG.parents[1] / "docs/redis.md").read_text()
    table = manual.partition("## Commands used")[2].partition("|---|")[2]
    rules = [f"+{name.replace(' ', '|')}" for name in re.findall(r"`([A-Z ]+)`", table)]
    for node in redis_cluster.nodes:
        node.client.execute_command("ACL SETUSER", "ann", "on", ">p", "~foreword:*", *rules)
    url = redis_cluster.url.replace("//", "//ann:p@")
    load(url, build_model(["Quite another text."] * 3))
    load(url, small_model)
    with Client(start_server("--redis", url).target) as client:
        client.learn(KEY, "Thank you for the zorblat.")
        client.forget(KEY, "zorblat")
        for _ in range(2):
            assert not client.suggest("How are ", profile_key=KEY).degraded
            assert client.export_profile(KEY)
    for command in ("profiles count", "profiles purge --all --yes", "models drop default"):
        run_foreword(*command.split(), "--redis", url)
    assert [node.client.acl_log() for node in redis_cluster.nodes] == [[]] * 3
