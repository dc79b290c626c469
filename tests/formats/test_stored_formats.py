"""What a release has stored must open in every later one. Never change these samples."""

import base64
import json
from hashlib import sha256
from pathlib import Path

from foreword import Client, Predictor
from foreword.model.file import ModelFile
from foreword.model.header import decode_vocabulary
from tests.corpora import spelt

SAMPLES = Path(__file__).parent
KEY = "a-profile-key-for-the-format-sample"


def words(suggestions):
    return [suggestion.text for suggestion in suggestions]


def test_model_file_format_1():
    predictor = Predictor.open(SAMPLES / "model-1.fwd")
    assert words(predictor.suggest("see you in "))[:2] == ["Paris", "town"]
    assert predictor.suggest("see you in ")[0].order == 5


def test_model_file_format_2():
    vocabulary = decode_vocabulary(ModelFile(SAMPLES / "model-2.fwd").header)
    assert [spelt(vocabulary, "may"), spelt(vocabulary, "in may")] == ["may", "May"]
    predictor = Predictor.open(SAMPLES / "model-2.fwd")
    assert words(predictor.suggest("see you in "))[0] == "Paris"


def test_redis_format_1_and_profile_format_1(redis_server, start_server):
    for command in json.loads((SAMPLES / "redis-1.json").read_text()):
        redis_server.client.execute_command(*map(base64.b64decode, command))
    sentence = " <s>\t ask\tAsk zorb\tZorb ,\t \t now\t="
    name = f"foreword:profile:{sha256(KEY.encode()).hexdigest()}"
    redis_server.client.rpush(name, sentence, sentence, "1:0123456789abcdef")

    with Client(start_server("--redis", redis_server.url).target) as client:
        assert words(client.suggest("see you in ").suggestions)[:2] == ["Paris", "town"]
        assert words(client.suggest("call zo", profile_key=KEY).suggestions) == ["Zorb"]
        assert {phrase.text: phrase.uses for phrase in client.export_profile(KEY)}["ask Zorb"] == 2
