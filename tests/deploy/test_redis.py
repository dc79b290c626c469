from contextlib import suppress
from pathlib import Path

from foreword import Client, ForewordError
from tests.servers import eventually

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
