"""What the engine adds reaches a client, and a neural model that fails costs only itself."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from foreword import Client, Key, Keyboard, Options, Policy, Tap
from foreword.client.requests import is_foreseen, predict_request
from foreword.errors import InvalidRequestError, UnknownModelError
from foreword.v1.predictor_pb2 import Bar, PredictRequest
from foreword_service.access.tokens import Grant
from foreword_service.answering import neural
from foreword_service.answering.answers import Answerer
from foreword_service.models.catalog import Catalog
from tests.servers import Server, run_foreword

TAPS = [Keyboard().tap(x, 0.5) for x in (3.9, 7.9)]  # Nearest to "r" and "i", then "t" and "o".


def texts(suggestions):
    return [(each.text, each.replaces, each.apply_on_space) for each in suggestions]


def test_a_client_gets_what_the_library_gives(starter):
    with Server("--model-file", starter.file.path) as server, Client(server.target) as client:
        for text, options in (
            ("I am goinghome", {}),
            ("I want ri", {"taps": TAPS}),
            ("happy birthday", {"max_emoji": 2, "next_keys": True, "phrase": True}),
        ):
            reply, own = client.suggest(text, **options), starter.bar(text, Options(**options))
            assert own.corrections or own.emoji
            for field in ("suggestions", "corrections", "emoji"):
                assert texts(getattr(reply, field)) == texts(getattr(own, field))
            assert [key.text for key in reply.next_keys] == [key.text for key in own.next_keys]
        with pytest.raises(UnknownModelError):
            client.suggest("a", also_models=["other"])
        with pytest.raises(InvalidRequestError, match="also_models"):
            client.suggest("a", also_models=["default"] * 4)


def test_the_commands_give_corrections_and_scores(tmp_path):
    taps = json.dumps([{"keys": [key._asdict() for key in tap.keys]} for tap in TAPS])
    assert (
        "Corrections: to (on space)" in run_foreword("predict", "I want ri", "--taps", taps).stdout
    )
    (tmp_path / "text.txt").write_text("How are you, Zqxv?\n")
    score = json.loads(run_foreword("score", tmp_path / "text.txt", "--json").stdout)
    assert (score["words"], score["unknown_share"]) == (4, 0.25)


@pytest.mark.parametrize(("share", "usable"), [(1, True), (0.6, False)])
def test_a_foreseen_bar_is_only_for_a_clean_hit(share, usable):
    hit = Tap([Key("g", share), Key("h", 1 - share)])
    earlier = predict_request("ri", {"taps": TAPS})
    later = predict_request("rig", {"taps": [*TAPS, hit]})
    assert is_foreseen(earlier, Bar(key="g"), later) == usable
    assert not is_foreseen(predict_request("ri", {}), Bar(key="g"), later)


class BrokenModel:
    def first_tokens(self, words, after_space):
        return np.zeros(len(words), np.int32)

    def is_one_token(self, words):
        return np.ones(len(words), bool)

    def read_primer(self, text):
        return text

    def window(self, primer, context):
        return SimpleNamespace(primer=primer, tokens=[1])

    def unread(self, window):
        return 1

    def advance(self, windows, budget):
        raise RuntimeError("The pass has failed.")


async def test_a_neural_pass_that_fails_degrades_the_reply(starter, monkeypatch):
    monkeypatch.setattr(neural, "load_model", lambda name: BrokenModel())
    catalog = Catalog.from_files({"default": starter.file.path}, Policy())
    broken = neural.Neural("broken", "en", {}, catalog.models.values())
    request = PredictRequest(text="no problen", deadline_ms=10_000)
    reply = await Answerer(catalog, None, broken).answer(request, Grant())
    await broken.close()
    assert (reply.degraded, reply.neural) == (True, False)
    assert texts(reply.corrections)[0] == ("problem", "problen", True)
