import socket

import pytest

from foreword import Client
from foreword.errors import ForewordError
from foreword_cli.commands.serve import command
from foreword_service.process import server
from foreword_service.settings import Settings
from tests.servers import run_foreword


def refusal(*arguments):
    done = run_foreword("serve", *arguments, check=False)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


def test_every_setting_has_a_variable():
    assert all(each.envvar.startswith("FOREWORD_") for each in command.params)


def test_named_files_and_the_policy_reach_the_answers(
    start_server, small_model, build_model, tmp_path
):
    (tmp_path / "block").write_text("You\n")
    (tmp_path / "short").write_text("ldn London\n")
    served = start_server(
        *("--model-file", small_model, "--model-file", f"pets={build_model(['Feed the cat.'])}"),
        *("--shorthand", tmp_path / "short"),
        # The flag outranks the variable, so this Redis is never looked for.
        env={
            "FOREWORD_BLOCK": str(tmp_path / "block"),
            "FOREWORD_REDIS": f"unix://{tmp_path}/none",
            "FOREWORD_NO_TYPOS": "1",
        },
    )
    with Client(served.target) as client:

        def bar(text, **options):
            return [each.text for each in client.suggest(text, **options).suggestions]

        assert bar("feed the ", model="pets")[0] == "cat"
        assert "you" not in bar("how are ")
        assert "London" in bar("in ldn")
        assert bar("see you tomorow") == []


@pytest.mark.parametrize("workers", [1, 2])
def test_a_port_in_use_is_not_silently_shared(small_model, workers):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        with pytest.raises(ForewordError, match=f"{address} is already in use"):
            server.serve(Settings(listen=address, workers=workers))


def test_a_damaged_model_gets_one_line_from_any_number_of_workers(small_model, tmp_path):
    (tmp_path / "cut.fwd").write_bytes(small_model.read_bytes()[:-9])
    arguments = ("--listen", "127.0.0.1:0", "--workers", 2, "--model-file", tmp_path / "cut.fwd")
    assert "damaged or cut short" in refusal(*arguments)


def test_a_callers_likely_mistakes_are_explained_and_log_no_traceback(start_server, small_model):
    server = start_server(
        *("--model-file", f"news={small_model}", "--web", "127.0.0.1:0", "--token", "a-token")
    )

    def error(*arguments):
        return run_foreword("predict", "a", "--target", *arguments, check=False).stderr

    assert "--token" in error(server.target)
    assert "name one; this service has news" in error(server.target, "--token", "a-token")
    assert "is unavailable" in error(server.web.removeprefix("http://"))
    assert "exception" not in server.output


def test_an_unreachable_redis_gets_one_line(tmp_path):
    arguments = ("--listen", "127.0.0.1:0", "--redis", f"unix://{tmp_path}/none")
    assert "cannot be reached" in refusal(*arguments)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"listen": "0.0.0.0:0"}, "--allow-anonymous"),
        ({"metrics": "0.0.0.0:0"}, "--allow-anonymous"),
        ({"listen": "50051"}, "HOST:PORT"),
        ({"listen": "127.0.0.1:99999"}, "HOST:PORT"),
        ({"tls_cert": __file__}, "both"),
    ],
)
def test_unsafe_or_malformed_settings_are_refused(settings, message):
    with pytest.raises(ForewordError, match=message):
        server.serve(Settings(**{"listen": "127.0.0.1:0"} | settings))


def test_body_words_are_allowed_alone_and_starters_are_named_by_language(start_server):
    served = start_server("--language", "en", "--allow-body-words")
    with Client(served.target, model="en") as client:
        assert "vagina" in [each.text for each in client.suggest("my vagi").suggestions]
        assert "shit" not in [each.text for each in client.suggest("oh shi").suggestions]
