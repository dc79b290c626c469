"""Every claim is made of both clients, against a real gRPC server."""

import asyncio
import inspect
import threading
from contextlib import ExitStack

import grpc
import pytest
import trustme

from foreword.client import (
    AccessDeniedError,
    AsyncClient,
    Client,
    OverloadedError,
    ServiceError,
    UnreachableError,
    UnsupportedError,
)
from foreword.errors import ForewordError, InvalidRequestError, UnknownModelError
from tests.scripted import dead_target, serving, wait_until

KEY = "k" * 32


class Awaited:
    """The blocking client or stream behind the asyncio one's interface."""

    def __init__(self, blocking):
        self._blocking = blocking

    def stream(self, **options):
        return Awaited(self._blocking.stream(**options))

    def __getattr__(self, name):
        method = getattr(self._blocking, name)
        return lambda *args, **options: asyncio.to_thread(method, *args, **options)


@pytest.fixture
def service():
    with serving() as scripted:
        yield scripted


@pytest.fixture(params=[Client, AsyncClient])
async def connect(request):
    clients = []

    def connect(target, **settings):
        client = request.param(target, **settings)
        clients.append(client if inspect.iscoroutinefunction(client.close) else Awaited(client))
        return clients[-1]

    yield connect
    for client in clients:
        await client.close()


def words(reply):
    return [suggestion.text for suggestion in reply.suggestions]


async def test_a_call_and_a_stream_give_the_same_bar(service, connect):
    client = connect(service.target)
    assert words(await client.suggest("so th")) == ["the", "that", "this"]
    assert words(await client.stream().suggest("so th")) == ["the", "that", "this"]


async def test_a_requests_options_override_its_streams_and_its_clients(service, connect):
    stream = connect(service.target, model="reversed").stream(max_suggestions=1)
    assert words(await stream.suggest("")) == ["London"]
    assert words(await stream.suggest("", model="default", max_suggestions=2)) == ["the", "to"]


async def test_only_the_text_that_the_service_reads_is_sent(service, connect):
    long = "x" + "😀" * 512
    await connect(service.target).suggest(long, replying_to=long, text_after=long[::-1])
    sent = service.requests[0]
    assert sent.text == sent.replying_to == sent.text_after == "😀" * 512


async def test_a_profile_is_learned_exported_and_forgotten(service, connect):
    client = connect(service.target)
    await client.learn(KEY, "kumquat jam")
    await client.forget(KEY, "jam")
    assert [phrase.text for phrase in await client.export_profile(KEY)] == ["kumquat"]
    await client.forget(KEY)
    assert await client.export_profile(KEY) == []
    assert [model.name for model in await client.list_models()] == ["default"]


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        ("INVALID_ARGUMENT", InvalidRequestError),
        ("NOT_FOUND", UnknownModelError),
        ("PERMISSION_DENIED", AccessDeniedError),
        ("RESOURCE_EXHAUSTED", OverloadedError),
        ("FAILED_PRECONDITION", UnsupportedError),
        ("DATA_LOSS", ServiceError),
    ],
)
async def test_a_status_becomes_an_error_of_ours(service, connect, status, kind):
    service.before_reply = lambda _, context: context.abort(grpc.StatusCode[status], "No,\nsorry")
    client = connect(service.target)
    for ask in (client.suggest, client.stream().suggest):
        with pytest.raises(kind, match="No, sorry"):
            await ask("a")


async def test_a_request_that_cannot_be_encoded_is_refused_without_quoting_it(service, connect):
    client = connect(service.target)
    for ask in (client.suggest, client.stream().suggest, lambda text: client.learn(KEY, text)):
        with pytest.raises(InvalidRequestError, match=r"^The request holds text that is not valid"):
            await ask("secret \ud800")
    with pytest.raises(InvalidRequestError):
        await client.suggest("", max_suggestions=-1)
    with pytest.raises(InvalidRequestError, match="not one string"):
        await client.suggest("kub", extra_words="Kubernetes")


async def test_a_stream_goes_on_after_a_refusal(service, connect):
    stream = connect(service.target).stream()
    with pytest.raises(UnknownModelError):
        await stream.suggest("y", model="missing")
    assert words(await stream.suggest("y")) == ["you"]
    assert service.streams == 1


async def test_a_token_is_sent_without_the_line_end_of_its_file(service, connect):
    service.token = "open-sesame"
    assert words(await connect(service.target, token="open-sesame\n").stream().suggest("y"))
    with pytest.raises(AccessDeniedError):
        await connect(service.target, token="wrong").stream().suggest("y")
    with pytest.raises(ForewordError, match="ASCII"):
        connect(service.target, token="two\nlines")


async def test_tls_trusts_only_the_authority_given(connect, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    issued = authority.issue_cert("127.0.0.1")
    pair = (issued.private_key_pem.bytes(), issued.cert_chain_pems[0].bytes())
    with serving(credentials=grpc.ssl_server_credentials([pair])) as service:
        assert words(await connect(service.target, tls_ca=tmp_path / "ca.pem").suggest("y"))
        with pytest.raises(UnreachableError, match="tls_ca"):
            await connect(service.target, tls=True).suggest("y")
        with pytest.raises(ForewordError, match="no certificate"):
            connect(service.target, tls_ca=__file__)
        with pytest.raises(ForewordError, match="No such file"):
            connect(service.target, tls_ca=tmp_path / "absent.pem")


async def test_a_dead_target_fails_with_one_line_that_names_it(connect):
    with dead_target() as target:
        client = connect(target, timeout=0.4)
        for ask in (client.suggest, client.stream().suggest):
            with pytest.raises(UnreachableError, match=target) as caught:
                await ask("a")
            assert "\n" not in str(caught.value)


async def test_a_frozen_service_times_out_and_its_late_reply_answers_nothing(service, connect):
    stream = connect(service.target, timeout=0.2).stream()
    service.running.clear()
    with pytest.raises(UnreachableError, match="did not answer"):
        await stream.suggest("th")
    service.running.set()
    assert words(await stream.suggest("y", deadline_ms=10_000)) == ["you"]


async def test_a_typist_loses_nothing_when_streams_are_drained(service, connect):
    def drain(request, context):
        if len(service.requests) % 3 == 0:
            context.abort(grpc.StatusCode.UNAVAILABLE, "Draining.")

    service.before_reply = drain
    stream = connect(service.target).stream()
    for text, first in [("t", "the"), ("y", "you"), ("d", "don't"), ("l", "London")] * 3:
        assert words(await stream.suggest(text))[0] == first
    assert service.streams > 4


async def test_a_request_in_flight_outlives_its_replica(service, connect):
    stream = connect(service.target).stream()
    await stream.suggest("")
    service.running.clear()
    answer = asyncio.ensure_future(stream.suggest("y"))
    await asyncio.to_thread(wait_until, lambda: len(service.requests) == 2)
    threading.Timer(0.1, service.running.set).start()
    with ExitStack() as stack:
        await asyncio.to_thread(service.stop)
        await asyncio.sleep(0.1)
        successor = stack.enter_context(serving(service.target))
        assert words(await answer) == ["you"]
        assert [request.text for request in successor.requests] == ["y"]


async def test_learn_is_retried_under_one_request_id(service, connect):
    calls = []

    def fail(request, context):
        calls.append(request)
        context.abort(grpc.StatusCode.UNAVAILABLE, "Redis is away.")

    service.before_reply = fail
    with pytest.raises(UnreachableError, match="Redis is away"):
        await connect(service.target).learn(KEY, "once")
    assert len(calls) > 1
    assert {call.request_id for call in calls} == {calls[0].request_id} != {""}


@pytest.mark.parametrize("later", ["so th", "so to "], ids=["key", "tap"])
async def test_a_foreseen_bar_shows_without_the_service_and_is_still_sent(service, connect, later):
    client = connect(service.target)
    stream = client.stream(look_ahead=True)
    expected = await client.suggest(later)
    await stream.suggest("so t")
    service.running.clear()
    assert (await stream.suggest(later)).suggestions == expected.suggestions
    await asyncio.to_thread(wait_until, lambda: len(service.requests) == 3)


async def test_a_bar_is_not_foreseen_for_other_options_or_a_changed_profile(service, connect):
    client = connect(service.target)
    stream = client.stream(look_ahead=True, profile_key=KEY)
    await stream.suggest("t")
    assert "the" not in words(await stream.suggest("th", exclude=["the"]))
    await stream.suggest("t")
    await client.learn(KEY, "thyme")
    assert words(await stream.suggest("th"))[0] == "thyme"


async def test_a_waiting_key_takes_its_bar_from_the_reply_before_its_own(service):
    release = threading.Event()
    service.before_reply = lambda request, _: request.text == "th" and release.wait() and None
    async with AsyncClient(service.target) as client, client.stream(look_ahead=True) as stream:
        try:
            _, second = await asyncio.gather(stream.suggest("t"), stream.suggest("th"))
        finally:
            release.set()
    assert words(second) == ["the", "that", "this"]


async def test_closing_a_client_closes_its_streams(service, connect):
    client = connect(service.target)
    stream = client.stream()
    await stream.suggest("a")
    await client.close()
    for ask in (stream.suggest, client.suggest):
        with pytest.raises(ForewordError, match="closed"):
            await ask("ab")
