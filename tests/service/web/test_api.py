import gzip

import pytest
from google.protobuf.json_format import ParseDict

from foreword import Client
from foreword.errors import ForewordError
from foreword.v1.predictor_pb2 import PredictResponse
from foreword_service.settings import Limits
from foreword_service.web.origins import parse_origin
from tests.servers import Server
from tests.service.web.driving import KEY, PARTNER, call

ASK = {"text": "How are "}
# The server is always reached at 127.0.0.1; these names appear only in headers.
REBOUND = {"Host": "other.example:8080", "Origin": "http://other.example:8080"}


@pytest.fixture(scope="module")
def locked(small_model):
    arguments = ("--web", "127.0.0.1:0", "--token", "sesame", "--model-file", small_model)
    with Server(*arguments) as started:
        yield started


def test_what_curl_sends_gets_the_answer_that_grpc_gives(server):
    form = "application/x-www-form-urlencoded"
    reply = call(server, "/v1/suggest", ASK, Content_Type=form)
    assert reply.headers["Content-Type"] == "application/json"
    assert reply.headers["Cache-Control"] == "no-store"
    with Client(server.target) as client:
        expected = client.suggest("How are ")
    found = ParseDict(reply.json, PredictResponse())
    assert [s.text for s in found.suggestions] == [s.text for s in expected.suggestions]
    assert reply.json["suggestions"][0]["text"] == "you"
    assert reply.json["model_version"] == expected.model_version


def test_a_long_reply_is_compressed_for_those_who_ask(server):
    ask = ASK | {"look_ahead": True}
    packed = call(server, "/v1/suggest", ask, Accept_Encoding="gzip").body
    assert gzip.decompress(packed) == call(server, "/v1/suggest", ask).body


def test_models_are_listed(server):
    assert [m["name"] for m in call(server, "/v1/models").json["models"]] == ["cats", "default"]


BAD_BODIES = {
    "empty": (b"", 400, "not valid JSON"),
    "not JSON": (b"text=secret", 400, "line 1, column 1"),
    "not an object": (b'"secret"', 400, "JSON object"),
    "Latin-1": (b'{"text": "secret \xe9"}', 400, "UTF-8"),
    "lone surrogate": (rb'{"text": "secret \ud83d"}', 400, "lone surrogate"),
    "raw surrogate": (b'{"exclude": ["secret \xed\xa0\xbd"]}', 400, "lone surrogate"),
    "surrogate name": (rb'{"secret\ud83d": 1}', 400, "unknown field"),
    "deep": (b'{"text":' + b"[" * 50_000, 400, "nested too deeply"),
    "wide": ({"text": [[]] * 100_000}, 400, "at most 5,000 opening brackets"),
    "less deep": (b'{"text":' + b"[" * 31 + b"]" * 31 + b"}", 400, "text must be a string"),
    "long number": (b'{"sequence": ' + b"9" * 5000 + b"}", 400, "too many digits"),
    "unknown field": ({"secret": 1}, 400, "it takes text, sequence"),
    "wrong type": ({"sequence": "secret"}, 400, "sequence must be a whole number"),
    "not a list": ({"exclude": "secret"}, 400, "list of strings"),
    "long list": ({"exclude": ["secret"] * 1001}, 400, "at most 1,000"),
    "past a limit": ({"text": "secret", "max_suggestions": 51}, 400, "from 1 to 50"),
    "unknown model": ({"model": "secret"}, 404, "cats, default"),
    "oversize": (
        {"text": "secret" * (Limits().request_bytes // 5)},
        413,
        "at most 4,194,304 bytes",
    ),
    "oversize in chunks": ([b"secret" * 100_000] * 8, 413, "at most 4,194,304 bytes"),
}


@pytest.mark.parametrize("case", BAD_BODIES)
def test_a_bad_body_gets_its_cause_and_is_never_quoted(server, case):
    body, status, cause = BAD_BODIES[case]
    reply = call(server, "/v1/suggest", body)
    assert reply.status == status
    assert cause in reply.message
    assert "secret" not in reply.message + server.output
    assert not server.events("request failed")


def test_the_size_limit_holds_after_decompression(server):
    def send(body):
        return call(server, "/v1/suggest", gzip.compress(body), Content_Encoding="gzip").status

    assert send(b"{}") == 200
    assert send(b" " * (2 * Limits().request_bytes)) == 413


def test_a_wrong_path_or_method_gets_the_list_of_calls(server):
    wrong_path, wrong_method = call(server, "/secret"), call(server, "/v1/suggest?text=secret")
    assert (wrong_path.status, wrong_method.status) == (404, 405)
    assert wrong_method.headers["Allow"] == "POST"
    assert "POST /v1/suggest" in wrong_path.message
    assert "secret" not in server.output


def test_calls_are_counted_with_those_of_grpc(server):
    def counts():
        codes = ("OK", "INVALID_ARGUMENT")
        return [server.metric("foreword_requests_total", method="Suggest", code=c) for c in codes]

    answered, refused = counts()
    call(server, "/v1/suggest", ASK)
    call(server, "/v1/suggest", b"{")
    assert counts() == [answered + 1, refused + 1]


@pytest.mark.parametrize("path", ["suggest", "models", "learn", "forget", "export-profile"])
def test_every_call_needs_the_token(locked, path):
    reply = call(locked, f"/v1/{path}", None if path == "models" else {}, Authorization="Bearer no")
    assert (reply.status, reply.json["error"]["status"]) == (401, "UNAUTHENTICATED")
    assert reply.headers["WWW-Authenticate"] == "Bearer"


def test_a_token_opens_the_api_under_any_host_name(locked):
    assert call(locked, "/v1/suggest", ASK, Authorization="Bearer sesame", **REBOUND).status == 200


def test_the_page_needs_no_token_and_may_load_nothing_from_elsewhere(locked):
    policy = call(locked, "/").headers["Content-Security-Policy"]
    sources = {source for rule in policy.split(";") for source in rule.split()[1:]}
    assert "default-src 'none'" in policy
    assert sources == {"'none'", "'self'", "'script'"}


def test_a_listed_origin_may_read_answers_and_errors(server):
    for body, method, status in ((None, "OPTIONS", 204), (ASK, "POST", 200), (b"{", "POST", 400)):
        reply = call(server, "/v1/suggest", body, method, Origin=PARTNER)
        assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (status, PARTNER)


@pytest.mark.parametrize(
    "origin", ["null", "http://partner.example", f"{PARTNER}.other.example", "http://127.0.0.1:1"]
)
def test_a_post_from_any_other_origin_is_not_run(server, origin):
    before = server.metric("foreword_requests_total")
    reply = call(server, "/v1/forget", {"profile_key": KEY}, Origin=origin)
    assert reply.status == 403
    assert "Access-Control-Allow-Origin" not in reply.headers
    assert server.metric("foreword_requests_total") == before


def test_a_rebound_name_does_not_reach_a_server_without_tokens(server):
    assert call(server, "/v1/suggest", ASK, **REBOUND).status == 403
    assert "--web-origin" in call(server, "/v1/models", Host=REBOUND["Host"]).message


@pytest.mark.parametrize("host", ["localhost:80", "[::1]:80", "a.localhost", "partner.example"])
def test_names_that_no_stranger_controls_are_served(server, host):
    assert call(server, "/v1/suggest", ASK, Host=host, Origin=f"http://{host}").status == 200


def test_an_origin_is_taken_as_people_write_it():
    assert parse_origin("HTTPS://App.Example:443/") == "https://app.example"
    assert parse_origin("http://bücher.example:81") == "http://xn--bcher-kva.example:81"
    assert parse_origin("capacitor://localhost") == "capacitor://localhost"


@pytest.mark.parametrize(
    "given", ["a.example", "a.example:80", "https://*.example", "https://a.example/b", "null", ""]
)
def test_what_is_not_an_origin_is_refused(given):
    with pytest.raises(ForewordError, match="--web-origin takes"):
        parse_origin(given)


def test_learning_without_redis_says_what_it_needs(server):
    reply = call(server, "/v1/learn", {"profile_key": KEY, "text": "Hello"})
    assert reply.json["error"]["status"] == "FAILED_PRECONDITION"
    assert "Redis" in reply.message


def test_a_browser_keeps_the_script_until_it_changes(server):
    version = call(server, "/foreword-bar.js").headers["ETag"]
    assert call(server, "/foreword-bar.js", If_None_Match=version).status == 304
    assert b"class ForewordBar" in call(server, "/foreword-bar.js", If_None_Match='"old"').body
