import asyncio
from dataclasses import replace

import pytest

from foreword.errors import ForewordError
from foreword_cli.private_server import private_server
from foreword_loader.starter import starter_model
from foreword_simulator.habits import Habits
from foreword_simulator.messages import read_messages
from foreword_simulator.replay import Setup
from foreword_simulator.streams import runner
from foreword_simulator.study import study_messages
from foreword_simulator.subjects import Function, LocalModel, ServedModel
from tests.scripted import bar

MESSAGES = [*read_messages(), "don’t, 'don't' dogs' 2day half-the"]
SETUPS = [Setup(), Setup(habits=Habits(2, excludes_passed=True, slip_rate=0.1, attention=0.7))]
SLOPPY = Setup(habits=Habits(takes_phrases=True, touch_spread=0.29, mistake_rate=0.1))


def scripted_words(text, count):
    return [suggestion.text for suggestion in bar(text, slots=count)]


def test_a_model_file_gives_the_same_figures_in_any_processes_as_over_grpc():
    with runner() as loop, private_server(starter_model()) as target:
        for processes, setup in zip((1, 1, 2), [*SETUPS, SLOPPY], strict=True):
            served = study_messages(ServedModel("", {"target": target}, loop), MESSAGES, setup)
            local = study_messages(
                LocalModel("", starter_model(), None, processes), MESSAGES, setup
            )
            assert local.replay.transcripts == served.replay.transcripts
            assert local.word_error == served.word_error
            assert local.measures == replace(
                served.measures, latency_ms=None, mean_reply_bytes=None
            )


@pytest.mark.parametrize("setup", SETUPS)
def test_a_function_meets_the_same_typist_as_a_service(served, setup):
    own = study_messages(Function("own", scripted_words), read_messages(), setup)
    assert own.measures.taps
    assert (
        own.replay.transcripts == study_messages(served, read_messages(), setup).replay.transcripts
    )


@pytest.mark.parametrize(
    ("message", "when", "word", "keys"),
    [("don't", "don'", "don't", 5), ("'tis", "'t", "tis", 3), ("a-bcd", "a-b", "bcd", 4)],
)
def test_a_functions_word_replaces_the_word_being_typed(message, when, word, keys):
    own = Function("own", lambda text, _: [word] * (text == when))
    found = study_messages(own, [message]).measures
    assert (found.keys, found.taps) == (keys, 1)


def test_a_function_gains_nothing_by_returning_more_than_it_was_asked_for():
    own = Function("own", lambda text, count: ["a", "b", "c", "word"])
    assert study_messages(own, ["word"]).measures.taps == 0


def test_a_function_may_run_an_event_loop():
    own = Function("own", lambda text, count: asyncio.run(asyncio.sleep(0, ["word"])))
    assert study_messages(own, ["word"]).measures.keys == 1


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda text, count: "word", "list of strings"),
        (lambda text, count: [("word", 0.5)], "list of strings"),
        (lambda text: [], "raised TypeError"),
    ],
)
def test_a_faulty_function_is_named(function, advice):
    with pytest.raises(ForewordError, match=f"own.*{advice}"):
        study_messages(Function("own", function), ["word"])
