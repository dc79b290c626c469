import grpc
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from hypothesis import given
from hypothesis import strategies as st

from foreword.model.file import ModelFile
from foreword.v1.predictor_pb2 import ListModelsRequest, PredictRequest
from foreword.v1.predictor_pb2_grpc import PredictorServiceStub
from tests.servers import RedisServer, Server
from tests.wire import RawStream, channel_to, is_serving, predict_method

WORDS = ["how", "are", "you", "thank", "the", "I", "for", "zyzzyva", "tomorow", "42", ".", ","]


@pytest.fixture(scope="module")
def server(small_model):
    with RedisServer() as redis:
        redis.load(small_model)
        with Server("--redis", redis.url, "--metrics", "127.0.0.1:0") as server:
            yield server


@pytest.fixture(scope="module")
def channel(server):
    with channel_to(server) as channel:
        yield channel


def test_redis_and_the_embedded_store_give_the_same_answers(channel, start_server, small_model):
    with channel_to(start_server("--model-file", small_model)) as other:
        from_redis, embedded = RawStream(channel), RawStream(other)

        @given(st.lists(st.sampled_from(WORDS)), st.text("thaoy", max_size=3), st.integers(0, 50))
        def check(words, typed, count):
            text = " ".join([*words, typed])
            reply = from_redis.ask(text, max_suggestions=count)
            assert not reply.degraded
            assert not reply.HasField("error")
            assert reply == embedded.ask(text, max_suggestions=count)

        check()


def test_a_burst_is_answered_in_order(channel):
    requests = (PredictRequest(text="how are ", sequence=n).SerializeToString() for n in range(500))
    replies = list(predict_method(channel)(requests))
    assert [reply.sequence for reply in replies] == list(range(500))
    assert replies[-1].suggestions[0].text == "you"


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"max_suggestions": 51}, grpc.StatusCode.INVALID_ARGUMENT),
        ({"model": "confidential"}, grpc.StatusCode.NOT_FOUND),
    ],
)
def test_a_bad_request_is_refused_and_its_stream_goes_on(server, channel, fields, status):
    stream = RawStream(channel)
    refused = stream.ask("how", sequence=7, **fields)
    assert (refused.sequence, refused.error.code) == (7, status.value[0])
    assert stream.ask("how are ").suggestions
    with pytest.raises(grpc.RpcError) as failure:
        PredictorServiceStub(channel).Suggest(PredictRequest(**fields))
    assert (failure.value.code(), failure.value.details()) == (status, refused.error.message)
    assert server.metric("foreword_requests_total", method="Suggest", code=status.name) == 1
    assert "confidential" not in refused.error.message + server.output


@pytest.mark.parametrize("data", [b"\xff\xff\xff", b"\x0a\x02\xc3\x28"])
def test_bytes_that_are_no_request_do_not_end_a_stream(channel, data):
    stream = RawStream(channel)
    assert stream.ask_bytes(data).error.code == grpc.StatusCode.INVALID_ARGUMENT.value[0]
    assert stream.ask("how are ").suggestions


def test_long_text_is_ordinary_up_to_the_limit_of_a_message(channel):
    stream, bystander = RawStream(channel), RawStream(channel)
    assert stream.ask("word " * 800_000 + "how are ").suggestions[0].text == "you"
    with pytest.raises(grpc.RpcError) as failure:
        stream.ask("word " * 900_000)
    assert failure.value.code() is grpc.StatusCode.RESOURCE_EXHAUSTED
    assert bystander.ask("how are ").suggestions


def test_models_health_and_reflection(channel, small_model):
    (model,) = PredictorServiceStub(channel).ListModels(ListModelsRequest()).models
    assert (model.name, model.language, model.has_block_list) == ("default", "en", True)
    assert model.version == ModelFile(small_model).version
    assert all(is_serving(channel, name) for name in ("", "foreword.v1.PredictorService", "store"))
    reflected = ProtoReflectionDescriptorDatabase(channel)
    assert "foreword.v1.PredictorService" in reflected.get_services()
    assert reflected.FindFileContainingSymbol("foreword.v1.PredictorService").service


def test_every_keystroke_is_counted_and_timed(server, channel):
    def counts():
        return (
            server.metric("foreword_requests_total", method="Predict", code="OK"),
            server.metric("foreword_prediction_seconds_count"),
        )

    before, stream = counts(), RawStream(channel)
    for text in ("h", "ho", "how"):
        stream.ask(text)
    assert counts() == (before[0] + 3, before[1] + 3)
    assert server.metric("foreword_streams") >= 1
    assert server.metric("foreword_model_info", name="default") == 1
