import base64
import ssl
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from http.client import HTTPSConnection

import grpc
import jwt
import pytest
import trustme
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa, x25519
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from foreword import Client
from foreword.errors import AccessDeniedError, ForewordError
from foreword.v1.predictor_pb2 import ListModelsRequest, PredictRequest
from foreword.v1.predictor_pb2_grpc import PredictorServiceStub
from foreword_service.access.tokens import Tokens
from tests.servers import Server, eventually
from tests.wire import RawStream, channel_to, is_serving

SECRET = "0123456789abcdef" * 4
AUTHORITY = trustme.CA()


def signed(key=SECRET, algorithm="HS256", seconds=600, **claims):
    return jwt.encode(
        {"exp": int(time.time()) + seconds, **claims},
        key and jwt.Key.load(key, algorithm),
        algorithm,
    )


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
        jwt.encode({"aud": "keyboard"}, jwt.Key.load(key, algorithm)),
        signed(aud="keyboard"),
        signed(None, "none", aud="keyboard"),
        good[:-20],
        "é",
    ):
        with pytest.raises(AccessDeniedError):
            tokens.check(f"Bearer {bad}")


def wrappings(public):
    forms = serialization.Encoding, serialization.PublicFormat
    der = public.public_bytes(forms[0].DER, forms[1].SubjectPublicKeyInfo)
    pem = public.public_bytes(forms[0].PEM, forms[1].SubjectPublicKeyInfo)
    ssh = public.public_bytes(forms[0].OpenSSH, forms[1].OpenSSH)
    jwk = jwt.algorithms.ECAlgorithm.to_jwk(public).encode()
    unusable = x25519.X25519PrivateKey.generate().public_key()
    bare = base64.b64encode(der)
    usable = [der, pem, ssh, jwk, bare, b'{"keys": [%s]}' % jwk, b'"%s"' % bare, der.hex().encode()]
    usable += [base64.b64encode(each) for each in (pem, jwk, ssh)]
    return [*usable, base64.urlsafe_b64encode(der).strip(b"="), pem.decode().encode("utf-16")], [
        ssh.split()[1],
        base64.b64encode(unusable.public_bytes(forms[0].DER, forms[1].SubjectPublicKeyInfo)),
        pem.replace(b"\n", b"\\n"),
        b"key=" + bare,
        b"[%s]" % jwk,
    ]


def test_a_public_key_in_any_wrapping_is_never_taken_for_a_secret(tmp_path):
    key, path = ec.generate_private_key(ec.SECP256R1()), tmp_path / "key"
    usable, odd = wrappings(key.public_key())
    for content in usable + odd:
        path.write_bytes(content)
        try:
            tokens = Tokens(jwt_keys=[path])
        except ForewordError:
            assert content in odd
            continue
        assert tokens.check(f"Bearer {signed(key, 'ES256', sub=7)}").subject == "7"
        forged = jwt.encode({"exp": time.time() + 600}, jwt.Key.from_secret(content))
        with pytest.raises(AccessDeniedError):
            tokens.check(f"Bearer {forged}")


def test_an_issuers_clock_may_be_a_little_ahead(tmp_path):
    (tmp_path / "key").write_text(SECRET)
    tokens = Tokens(jwt_keys=[tmp_path / "key"])
    assert tokens.check(f"Bearer {signed(nbf=time.time() + 30, sub='ann')}").subject == "ann"
    for claims in ({"nbf": time.time() + 300}, {"models": "news"}, {"models": None}, {"sub": []}):
        with pytest.raises(AccessDeniedError):
            tokens.check(f"Bearer {signed(**claims)}")


def test_a_token_reaches_only_its_models(redis_server, start_server, small_model, tmp_path):
    for name in ("default", "acme", "rival"):
        redis_server.load(small_model, name)
    (tmp_path / "jwt").write_text(SECRET)
    (tmp_path / "tokens").write_text("for-acme\tacme, absent\nfor-all\n")
    server = start_server(
        *("--redis", redis_server.url, "--jwt-key", tmp_path / "jwt"),
        *("--token-file", tmp_path / "tokens"),
    )
    for token in ("for-acme", signed(models=["acme", "absent"])):
        with Client(server.target, token=token) as client:
            assert [model.name for model in client.list_models()] == ["acme"]
            assert client.suggest("how", model="acme").suggestions
            with pytest.raises(ForewordError, match=r"this service has acme\.$"):
                client.suggest("how", model="absent")
            for client.model in ("", "rival", "unheard-of"):
                for call in (
                    client.suggest,
                    client.stream().suggest,
                    partial(client.learn, SECRET),
                ):
                    with pytest.raises(AccessDeniedError, match="not for that model"):
                        call("how")
    for token, count in (("for-all", 3), (signed(), 3), (signed(models=[]), 0)):
        with Client(server.target, token=token) as client:
            assert len(client.list_models()) == count


def test_tokens_keys_and_certificates_rotate_with_no_restart(start_server, small_model, tmp_path):
    def write(authority, token, secret):
        leaf = authority.issue_cert("127.0.0.1")
        leaf.cert_chain_pems[0].write_to_path(tmp_path / "cert")
        leaf.private_key_pem.write_to_path(tmp_path / "key")
        (tmp_path / "tokens").write_text(f"{token}\nlasting\n")
        (tmp_path / "jwt").write_text(secret)
        return grpc.ssl_channel_credentials(authority.cert_pem.bytes())

    trust_old = write(trustme.CA(), "old", SECRET[::-1])
    server = start_server(
        *("--model-file", small_model, "--metrics", "127.0.0.1:0", "--jwt-key", tmp_path / "jwt"),
        *("--tls-cert", tmp_path / "cert", "--tls-key", tmp_path / "key"),
        *("--token-file", tmp_path / "tokens"),
    )
    with channel_to(server, trust_old) as channel:
        *revoked, lasting = (
            RawStream(channel, t) for t in ("old", signed(SECRET[::-1]), "lasting")
        )
        assert all(stream.ask("how").suggestions for stream in (*revoked, lasting))
        trust_new = write(AUTHORITY, "new", SECRET)
        assert {stream.ending()[0] for stream in revoked} == {grpc.StatusCode.UNAUTHENTICATED}
        assert lasting.ask("how").suggestions
    eventually(lambda: len(server.events("file read again")) == 3)
    with channel_to(server, trust_new) as channel:
        assert RawStream(channel, signed()).ask("how").suggestions
    assert https_status(server.monitor, "/metrics", token="new") == 200
    (tmp_path / "tokens").write_text("")
    (tmp_path / "cert").write_text("damaged")
    eventually(lambda: server.events("keeping the earlier certificate"))
    assert https_status(server.monitor, "/metrics", token="new") == 401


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
