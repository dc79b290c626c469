import ssl
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPSConnection

import grpc
import jwt
import pytest
import trustme
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from foreword.errors import AccessDeniedError, ForewordError
from foreword.v1.predictor_pb2 import ListModelsRequest, PredictRequest
from foreword.v1.predictor_pb2_grpc import PredictorServiceStub
from foreword_service.access.tokens import Tokens
from tests.servers import Server
from tests.wire import RawStream, channel_to, is_serving

SECRET = "0123456789abcdef" * 4
AUTHORITY = trustme.CA()


def signed(key=SECRET, algorithm="HS256", seconds=600, **claims):
    return jwt.encode({"exp": int(time.time()) + seconds, **claims}, key, algorithm)


@pytest.fixture(scope="module")
def server(small_model, tmp_path_factory):
    folder, leaf = tmp_path_factory.mktemp("security"), AUTHORITY.issue_cert("127.0.0.1")
    leaf.cert_chain_pems[0].write_to_path(folder / "cert")
    leaf.private_key_pem.write_to_path(folder / "key")
    (folder / "jwt").write_text(SECRET + "\n")
    (folder / "tokens").write_text("# Until March\r\nfiled-token\r\n")
    with Server(
        *("--model-file", small_model, "--metrics", "127.0.0.1:0", "--jwt-key", folder / "jwt"),
        *("--tls-cert", folder / "cert", "--tls-key", folder / "key"),
        *("--token-file", folder / "tokens", "--web", "127.0.0.1:0"),
        env={"FOREWORD_TOKEN": "old-token new-token"},
    ) as server:
        yield server
        assert "-token" not in server.output


@pytest.fixture(scope="module")
def channel(server):
    with channel_to(server, grpc.ssl_channel_credentials(AUTHORITY.cert_pem.bytes())) as channel:
        yield channel


@pytest.mark.parametrize("token", ["old-token", "new-token", "filed-token", None])
def test_several_tokens_and_a_jwt_are_accepted_at_once(channel, token):
    assert RawStream(channel, token or signed()).ask("how").suggestions


@pytest.mark.parametrize(
    "call",
    [
        lambda channel: RawStream(channel).ask("how"),
        lambda channel: RawStream(channel, "wrong-token").ask("how"),
        lambda channel: PredictorServiceStub(channel).Suggest(PredictRequest()),
        lambda channel: PredictorServiceStub(channel).ListModels(ListModelsRequest()),
        lambda channel: ProtoReflectionDescriptorDatabase(channel).get_services(),
        lambda channel: next(HealthStub(channel).Watch(HealthCheckRequest())),
    ],
)
def test_nothing_but_a_health_check_is_answered_without_a_token(channel, call):
    with pytest.raises(grpc.RpcError) as refusal:
        call(channel)
    assert refusal.value.code() is grpc.StatusCode.UNAUTHENTICATED
    assert is_serving(channel)


def test_plain_text_is_not_answered(server):
    with channel_to(server) as plain, pytest.raises(grpc.RpcError):
        is_serving(plain)


def https_status(listener, path, body=None, token=None):
    context = ssl.create_default_context(cadata=AUTHORITY.cert_pem.bytes().decode())
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token or ''}"}
    with closing(HTTPSConnection(listener.removeprefix("https://"), context=context)) as connection:
        connection.request("POST" if body else "GET", path, body, headers)
        return connection.getresponse().status


def test_metrics_need_tls_and_a_token_and_probes_only_tls(server):
    paths = ("/healthz", "/readyz", "/metrics")
    assert [https_status(server.monitor, path) for path in paths] == [200, 200, 401]
    assert https_status(server.monitor, "/metrics", token="old-token") == 200


def test_the_web_listener_has_the_same_tls_and_tokens(server):
    assert https_status(server.web, "/v1/suggest", '{"text": "how"}') == 401
    assert https_status(server.web, "/v1/suggest", '{"text": "how"}', "old-token") == 200


@pytest.mark.full
def test_a_stream_does_not_outlive_its_token(channel):
    stream = RawStream(channel, signed(seconds=3))
    assert stream.ask("how").suggestions
    assert stream.ending()[0] is grpc.StatusCode.UNAUTHENTICATED


@pytest.mark.parametrize(
    ("key", "algorithm"),
    [
        (rsa.generate_private_key(65537, 2048), "RS256"),
        (ec.generate_private_key(ec.SECP256R1()), "ES256"),
        (ed25519.Ed25519PrivateKey.generate(), "EdDSA"),
    ],
)
def test_a_jwt_needs_the_key_an_expiry_and_the_audience(tmp_path, key, algorithm):
    form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    (tmp_path / "key").write_bytes(key.public_key().public_bytes(*form))
    tokens = Tokens(jwt_keys=[tmp_path / "key"], audience="keyboard")
    good = signed(key, algorithm, aud="keyboard", sub="ann")
    assert tokens.check(f"bearer {good}").subject == "ann"
    for bad in (
        signed(key, algorithm, aud="keyboard", seconds=-5),
        signed(key, algorithm, aud="shop"),
        signed(key, algorithm),
        jwt.encode({"aud": "keyboard"}, key, algorithm),
        signed(aud="keyboard"),
        signed(None, "none", aud="keyboard"),
        good[:-20],
        "é",
    ):
        with pytest.raises(AccessDeniedError):
            tokens.check(f"Bearer {bad}")


@pytest.mark.parametrize("content", ["short", "-----BEGIN PUBLIC KEY-----", f'{{"n": "{SECRET}"}}'])
def test_what_is_no_key_is_not_taken_for_a_secret(tmp_path, content):
    (tmp_path / "key").write_text(content)
    with pytest.raises(ForewordError, match="neither a public key"):
        Tokens(jwt_keys=[tmp_path / "key"])


@pytest.mark.parametrize("token", ["", " ", "é", "a\nb"])
def test_an_unusable_token_stops_the_server_rather_than_opening_it(token):
    with pytest.raises(ForewordError):
        Tokens([token])


@pytest.mark.parametrize("as_json", [True, False])
def test_a_bug_is_logged_by_its_place_and_never_by_its_words(as_json):
    script = f"""
import logging, sys
from foreword_service.telemetry.logs import configure_logs
from foreword_service.statuses import status_of
configure_logs({as_json}, "info")
def look_up(word): return {{}}[word]
try: look_up(sys.argv[1])
except KeyError as error:
    print(status_of(error), file=sys.stderr)
    logging.getLogger("library").exception("Cannot handle %s", sys.argv[1])
"""
    done = subprocess.run([sys.executable, "-c", script, "private"], capture_output=True, text=True)
    assert done.stderr.count("in look_up") == done.stderr.count("KeyError") == 2
    assert "INTERNAL" in done.stderr
    assert "private" not in done.stderr
