import csv
import json
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

import psutil
import pytest
from click.testing import CliRunner

from foreword.v1.predictor_pb2 import Error
from foreword_cli.main import main
from foreword_loader.starter import starter_model
from foreword_simulator.messages import read_messages
from tests.scripted import dead_target, serving, wait_until


@pytest.fixture
def service():
    with serving() as scripted:
        yield scripted


@pytest.fixture(autouse=True)
def messages(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.txt").write_text("thanks to you\n=1+1\n")


def simulate(*arguments, **environment):
    return CliRunner().invoke(main, ["simulate", *arguments], env=environment)


def test_json_has_the_measures_as_fractions(service):
    service.token = "sesame"
    run = simulate("m.txt", "--json", FOREWORD_TARGET=service.target, FOREWORD_TOKEN="sesame")
    found = json.loads(run.stdout)
    assert found["keystroke_savings"] == pytest.approx(1 - 10 / 17)
    assert (found["top1"], found["top3"], found["variants"]) == (0, 2 / 3, [])


def test_the_table_sets_models_side_by_side_and_labels_a_kinder_variant(service):
    run = simulate("m.txt", "--target", service.target, "--compare", "reversed", "--slots", "4")
    assert run.stdout.split()[:2] == ["default", "reversed"]
    assert "kinder: 4 slots" in run.stdout


def test_json_says_how_it_was_made_and_holds_no_token(service):
    service.token = "sesame"
    for more in ([], ["--load", "--seconds", "0.3"]):
        run = simulate("m.txt", "--json", "--target", service.target, "--token", "sesame", *more)
        found = json.loads(run.stdout)
        assert (found["inputs"], found["model_versions"]) == (["m.txt"], ["v1"])
        assert (found["options"]["slots"], found["foreword_version"]) == (3, version("foreword"))
        assert abs(datetime.fromisoformat(found["date"]) - datetime.now(UTC)) < timedelta(hours=1)
        assert "sesame" not in run.stdout


def test_a_predictor_in_the_current_folder_is_measured_alone_or_beside_ours(service, tmp_path):
    (tmp_path / "own_words.py").write_text("def first(text, count):\n    return ['thanks']\n")
    alone = json.loads(simulate("m.txt", "--predictor", "own_words:first", "--json").stdout)
    assert (alone["model"], alone["keys"], alone["latency_ms"]) == ("own_words:first", 11, None)
    both = "m.txt", "--predictor", "own_words:first", "--target", service.target
    _, own = json.loads(simulate(*both, "--json").stdout)
    assert own["difference"]["keystroke_savings"] == pytest.approx(-1 / 17)
    assert "too small to call" in simulate(*both).stdout


@pytest.mark.parametrize("name", ["missing:function", "json:missing", "json", "own.py:", "a b"])
def test_a_predictor_that_cannot_be_had_gets_one_line(name):
    run = simulate("--predictor", name)
    assert (run.exit_code, len(run.stderr.splitlines())) == (1, 1)
    assert "MODULE:FUNCTION" in run.stderr


def test_degraded_answers_are_stated_first_and_spoil_a_comparison(service):
    service.flags = {"degraded": True}
    run = simulate("m.txt", "--target", service.target, "--compare", "reversed")
    assert run.stdout.startswith("default: 12 of 12 answers were degraded")
    assert "no fair comparison" in run.stdout


def test_a_search_in_which_no_load_holds_fails(service):
    run = simulate("--target", service.target, "--hold-p99", "0.0001", "--seconds", "0.3")
    assert run.exit_code == 1
    assert "No load that was tried held" in run.stdout


def test_a_folder_of_tables_is_read_and_never_written_over(service, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.csv").write_text("name,body\nAnn,thanks to you\n")
    run = simulate("in", "--column", "body", "--target", service.target, "--json")
    assert json.loads(run.stdout)["keys"] == 6
    assert "would be overwritten" in simulate("in", "--csv", "in/a.csv").stderr


def test_also_models_reach_every_request(service):
    for more in ([], ["--load", "--seconds", "0.3"]):
        simulate("m.txt", "--target", service.target, "--also-model", "reversed", *more)
    assert {tuple(request.also_models) for request in service.requests} == {("reversed",)}


def test_a_second_model_file_is_mixed_in_alike_with_or_without_a_server(small_model):
    def found(*more):
        return json.loads(simulate("--model-file", str(small_model), "--json", *more).stdout)

    served, local = found("--also-model", "en"), found("--also-model", "en", "--in-process")
    assert served["keys"] == local["keys"] < found("--in-process")["keys"]
    assert served["model_versions"] == local["model_versions"]
    assert len(local["model_versions"]) == 2


def test_a_sloppy_typist_has_most_mistakes_mended_by_the_starter():
    found = json.loads(simulate("--in-process", "--mistakes", "0.2", "--json").stdout)
    error = found["word_error"]
    assert (found["variants"], error["before"] > 0.1) == ([], True)
    assert error["after"] < error["before"] / 2
    text = simulate("--in-process", "--mistakes", "0.2", "--mistake", "digit", "--phrase").stdout
    assert "digit" in text
    assert "swap" not in text
    assert "kinder: a phrase" in text


def test_models_of_two_languages_meet_the_same_mistakes(tmp_path):
    (tmp_path / "silent.py").write_text("def nothing(text, count):\n    return []\n")
    both = "--language", "fr", "--in-process", "--predictor", "silent:nothing"
    french, silent = json.loads(simulate(*both, "--sloppy", "0.2", "--json").stdout)
    assert french["word_error"]["before"] == silent["word_error"]["before"] > 0


def test_an_option_at_its_default_conflicts_with_nothing():
    defaults = "--typists", "1", "--touches", "0", "--sloppy", "0"
    assert simulate("m.txt", "--in-process", *defaults).exit_code == 0


def test_the_csv_has_a_row_a_message_and_no_formula(service, tmp_path):
    simulate("m.txt", "--target", service.target, "--csv", "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [(row["message"], row["keys"]) for row in rows] == [
        ("thanks to you", "6"),
        ("'=1+1", "4"),
    ]


def test_load_passes_its_options_on(service):
    load = ["--load", "--typists", "2", "--pace", "8", "--seconds", "0.25", "--deadline-ms", "7"]
    found = json.loads(simulate("--target", service.target, *load, "--json").stdout)
    assert (found["offered_rate"], found["answers"]) == (16, 4)
    assert {request.deadline_ms for request in service.requests} == {7}


def test_failed_requests_fail_the_command_after_its_results(service):
    service.before_reply = lambda request, _: request.text == "t" and Error(code=3, message="No.")
    run = simulate("m.txt", "--target", service.target, "--json")
    assert (run.exit_code, json.loads(run.stdout)["errors"]) == (1, 1)


def test_a_dead_target_gets_one_line():
    with dead_target() as target:
        run = simulate("m.txt", "--target", target)
    assert (run.exit_code, len(run.stderr.splitlines())) == (1, 1)
    assert target in run.stderr


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("m.txt --learn", "--learn needs the --target"),
        ("--model de", "--model needs the --target"),
        ("--load --csv out.csv", "--csv does not go with --load"),
        ("--csv out --report ./out", "both name out"),
        ("--in-process --look-ahead", "--look-ahead does not go with --in-process"),
        ("--predictor a:b --load", "--load does not go with --predictor"),
        ("--pace 0", "only with --load"),
        ("--sloppy nan", "not a number"),
        ("m.txt --csv m.txt", "would be overwritten"),
        ("--report missing/out.html", "no folder missing"),
    ],
)
def test_a_mistake_is_refused_before_any_work(arguments, advice):
    run = simulate(*arguments.split())
    assert run.exit_code == 2
    assert advice in run.stderr


def test_a_damaged_model_file_gets_the_private_servers_own_line():
    run = simulate("--model-file", "m.txt")
    assert (run.exit_code, len(run.stderr.splitlines())) == (1, 1)
    assert "m.txt" in run.stderr


@pytest.mark.full
def test_with_no_arguments_the_samples_are_typed_on_the_starter_model():
    command = [sys.executable, "-m", "foreword_cli", "simulate", "--json"]
    found = json.loads(subprocess.check_output(command))
    assert (found["model"], found["messages"]) == ("starter", len(read_messages()))
    assert 0.45 < found["keystroke_savings"] < found["ceiling"]


@pytest.mark.full
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_run_that_is_stopped_leaves_no_server_and_no_traceback(stop):
    command = [sys.executable, "-m", "foreword_cli", "simulate", "--load", "--seconds", "600"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        wait_until(lambda: any(link.status == "ESTABLISHED" for link in run.net_connections()), 120)
        (server,) = run.children()
        run.send_signal(stop)
        assert run.stderr.read().strip() == "Aborted!"
    assert not server.is_running()


@pytest.mark.full
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_replay_in_process_that_is_stopped_leaves_no_worker(stop, tmp_path):
    (tmp_path / "long.txt").write_text("\n".join(read_messages() * 2000))
    starter_model()
    command = [sys.executable, "-m", "foreword_cli", "simulate", "long.txt", "--in-process"]
    two_cores = os.environ | {"PYTHON_CPU_COUNT": "2"}
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, env=two_cores) as run:

        def workers():
            return [worker for child in run.children() for worker in child.children()]

        wait_until(lambda: sum(worker.cpu_times().user > 1 for worker in workers()) == 2, 120)
        started = workers()
        run.send_signal(stop)
        assert run.stderr.read().strip() == "Aborted!"
    assert not any(worker.is_running() for worker in started)


def test_tls_to_a_plain_service_gets_one_line(service):
    command = [
        sys.executable,
        "-m",
        "foreword_cli",
        "simulate",
        "--target",
        service.target,
        "--tls",
    ]
    unset = {name: value for name, value in os.environ.items() if name != "GRPC_VERBOSITY"}
    (line,) = subprocess.run(command, capture_output=True, text=True, env=unset).stderr.splitlines()
    assert "whether it uses TLS" in line
