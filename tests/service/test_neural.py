"""The whole path, with the recommended model."""

import secrets

import pytest

from foreword.client import Client, foreseen_bars
from tests.servers import RedisServer, Server, eventually, run_foreword

pytestmark = pytest.mark.full
PATIENT = {"deadline_ms": 10_000}


@pytest.fixture(scope="module")
def client(starter):
    with RedisServer() as redis:
        redis.load(starter.file.path)
        with Server("--redis", redis.url, "--neural", "HuggingFaceTB/SmolLM2-135M") as server:
            yield Client(server.target)


def bar(client, text, **options):
    reply = client.suggest(text, **PATIENT, **options)
    assert reply.neural
    assert not reply.degraded
    return [suggestion.text for suggestion in reply.suggestions]


def test_it_reads_across_sentences(client, starter):
    text = "We flew to France last week. We saw the Eiffel Tower in "
    assert bar(client, text)[0] == "Paris"
    assert starter.suggest(text)[0].text != "Paris"


def test_it_reads_the_message_being_answered(client):
    assert "coffee" in bar(client, "I would like ", replying_to="Would you like tea or coffee?")
    assert "coffee" not in bar(client, "I would like ")


def test_casing_typos_block_lists_and_profiles_still_work(client):
    assert bar(client, "See you in lond")[0] == "London"
    assert bar(client, "That is no problen")[0] == "problem"
    assert "fuck" not in bar(client, "What the fuck. What the fu", max_suggestions=20)
    key = secrets.token_hex(32)
    client.learn(key, "I met Zorb, and Zorb met me.")
    assert "Zorb" in bar(client, "Ask Zo", profile_key=key)


def test_a_late_model_gives_way_to_the_ngrams_and_catches_up(client, starter):
    text = "Nobody has sent this sentence before, and so it takes a while to re"
    late = client.suggest(text, deadline_ms=1)
    assert (late.degraded, late.neural) == (True, False)
    assert [s.text for s in late.suggestions] == [s.text for s in starter.suggest(text)]
    eventually(lambda: client.suggest(text, deadline_ms=1).neural)


def test_look_ahead_has_only_the_bars_that_are_ready(client):
    text = "The library will be cl"
    bars = foreseen_bars(text, client.suggest(text, look_ahead=True, **PATIENT))
    assert text + "o" in bars
    assert text + " " not in bars
    for after, foreseen in bars.items():
        assert foreseen.suggestions == client.suggest(after, **PATIENT).suggestions


def test_a_folder_that_is_no_model_gets_one_line(tmp_path):
    done = run_foreword("serve", "--listen", "127.0.0.1:0", "--neural", tmp_path, check=False)
    assert done.returncode
    assert "Traceback" not in done.stderr
    assert done.stderr.splitlines()[-1].startswith("Error: ")
