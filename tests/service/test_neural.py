"""The whole path, with the recommended model."""

import secrets

import pytest

from foreword import Options
from foreword.client import Client, foreseen_bars
from foreword.keyboard import Key, Tap
from tests.servers import RedisServer, Server, eventually, run_foreword

pytestmark = pytest.mark.full
SMOL = "HuggingFaceTB/SmolLM2-135M"
PATIENT = {"deadline_ms": 10_000}


@pytest.fixture(scope="module")
def target(starter, tmp_path_factory):
    primer = tmp_path_factory.mktemp("primers") / "vet.txt"
    primer.write_text("How is your rabbit today?\nPlease bring your rabbit in on Monday.\n")
    with RedisServer() as redis:
        for name in ("default", "vet"):
            redis.load(starter.file.path, name)
        flags = ("--neural", SMOL, "--neural-primer", f"vet={primer}")
        with Server("--redis", redis.url, *flags) as server:
            yield server.target


@pytest.fixture(scope="module")
def client(target):
    return Client(target)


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


def test_a_primer_serves_only_its_own_model(client, target):
    assert "rabbit" in bar(Client(target, model="vet"), "Has your ")
    assert "rabbit" not in bar(client, "Has your ", max_suggestions=20)


def test_corrections_taps_and_next_keys_read_the_whole_message(client, starter):
    before = "The orchestra was tuning up. She lifted her bow, and then her "
    for text, taps in ("violim", ()), ("violim", [Tap([Key("m", 0.6), Key("n", 0.4)])]):
        reply = client.suggest(before + text, taps=taps, **PATIENT)
        alone = starter.bar(before + text, Options(taps=taps))
        assert reply.corrections[0].text == "violin"
        assert reply.corrections[0].probability > 5 * alone.corrections[0].probability

    text = "We flew to France last week. We saw the Eiffel Tower in "
    assert client.suggest(text, next_keys=True, **PATIENT).next_keys[0].text == "p"
    assert starter.bar(text, Options(next_keys=True)).next_keys[0].text != "p"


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


def test_the_next_word_is_read_before_the_space_arrives(client):
    # Look-ahead starts no pass, so its bar for a tap shows that the guess has made one.
    text, options = "The ferry was late, unfortunatel", {"look_ahead": True, **PATIENT}
    eventually(lambda: f"{text}y " in foreseen_bars(text, client.suggest(text, **options)))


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
