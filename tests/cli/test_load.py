import json
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from foreword.model.file import ModelFile
from foreword_cli.main import main
from tests.tables import random_model


def foreword(*arguments, **env):
    return CliRunner().invoke(main, list(map(str, arguments)), env=env, catch_exceptions=False)


def test_load_list_rollback_and_drop(redis_server, small_model, tmp_path):
    def run(*arguments):
        done = foreword(*arguments, FOREWORD_REDIS=redis_server.url)
        assert done.exit_code == 0, done.output
        return done.stdout

    def listed():
        rows = json.loads(run("models", "list", "--json"))
        return [(row["name"], row["state"], row["version"]) for row in rows]

    other = random_model(tmp_path / "other.fwd", small_model)
    first, second = ModelFile(small_model).version, ModelFile(other).version
    assert "No model is published" in run("models", "list")
    assert first in run("load", small_model, "--name", "news")
    run("load", other, "--name", "news")
    assert listed() == [("news", "live", second), ("news", "previous", first)]
    assert first in run("models", "rollback", "news")
    run("models", "drop", "news", "--previous")
    assert listed() == [("news", "live", first)]
    assert first in run("models", "list")
    run("models", "drop", "--name", "news")
    assert listed() == []


def test_a_new_model_is_shown_beside_the_live_one_and_another_language_needs_force(
    redis_server, small_model, build_model
):
    def load(*arguments):
        return foreword("load", *arguments, "--redis", redis_server.url)

    german = build_model(["Wie geht es dir heute?"] * 3, language="de")
    assert "Live" not in load(small_model).stdout
    before = redis_server.client.hgetall("foreword:models")
    refused = load(german)
    assert (refused.exit_code, "--force" in refused.stderr) == (1, True)
    assert redis_server.client.hgetall("foreword:models") == before
    live, new = (line.split() for line in refused.stdout.splitlines()[-2:])
    assert live[:3] == ["Live", ModelFile(small_model).version, "en"]
    assert new[:3] == ["New", ModelFile(german).version, "de"]
    assert "is now live" in load(german, "--force").stdout


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file"), (b"", "is empty"), (b"Some text.\n" * 9, "not a Foreword model")],
)
def test_a_bad_file_gets_one_line(redis_server, tmp_path, content, message):
    if content is not None:
        (tmp_path / "m.fwd").write_bytes(content)
    done = foreword("load", tmp_path / "m.fwd", "--redis", redis_server.url)
    assert (done.exit_code, len(done.stderr.splitlines())) == (1, 1)
    assert message in done.stderr
    assert redis_server.client.dbsize() == 0


def test_an_unreachable_redis_gets_one_line_without_the_password(small_model):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{closed.getsockname()[1]}"
        done = foreword("load", small_model, "--redis", f"redis://:hunter2@{place}")
    assert (done.exit_code, len(done.stderr.splitlines())) == (1, 1)
    assert f"Redis at {place} cannot be reached" in done.stderr
    assert "hunter2" not in done.output


def test_load_imports_nothing_slow(redis_server, small_model):
    command = [sys.executable, "-Ximporttime", "-m", "foreword_cli", "load", small_model]
    done = subprocess.run(
        [*command, "--redis", redis_server.url], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "redis" in imported
    assert not imported & {"polars", "grpc", "matplotlib"}
