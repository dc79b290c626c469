import json
import re

import pytest
from click.testing import CliRunner

from foreword_cli.main import main
from tests.corpora import WORDS, babble


@pytest.fixture
def foreword(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    (tmp_path / "text.txt").write_text("How are you?\nHow are you?\nHow are things?\n")
    return lambda line, *more: CliRunner().invoke(
        main, [*line.split(), *more], catch_exceptions=False
    )


def test_a_model_goes_from_text_to_arpa_and_back_and_predicts(foreword):
    for line in (
        "build text.txt --out a.fwd --base none --min-sources 1",
        "export a.fwd --out a.arpa",
        "import a.arpa --out b.fwd",
    ):
        assert foreword(line).exit_code == 0
    reply = json.loads(foreword("predict --model-file b.fwd --json", "How are ").stdout)
    assert [suggestion["text"] for suggestion in reply["suggestions"][:2]] == ["you", "things"]


def test_a_build_lies_over_the_starter_and_says_what_it_gains(foreword, tmp_path, starter):
    replies = [f"Your table at the {word} is booked." for word in WORDS[:90]]
    (tmp_path / "own.txt").write_text("\n".join(replies))
    said = foreword("build own.txt --out a.fwd --budget 5MB").stdout
    own, base = map(float, re.search(r"aside: ([\d.]+)%, against ([\d.]+)%", said).groups())
    assert own > base > 0
    assert foreword("predict --model-file a.fwd", "Your ").stdout.split()[0] == "table"
    assert foreword("predict --model-file a.fwd", "How are ").stdout.split()[0] == "you"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.fwd", "own.txt", "text.txt"]


def test_predict_needs_no_service_and_no_model(foreword, starter):
    assert foreword("predict", "How are ").stdout.split()[0] == "you"


def test_predict_asks_a_target(foreword, start_server, small_model):
    target = start_server("--model-file", small_model).target
    assert foreword(f"predict --target {target}", "Have a ").stdout.split()[0] == "good"
    assert "No model has that name" in foreword(f"predict --target {target} --model x a").stderr


def test_held_out_messages_are_not_trained_on(foreword, tmp_path):
    words = sorted({line.replace(" ", "") for line in babble(400) if len(line) < 40})
    (tmp_path / "words.txt").write_text("\n".join(words * 2))
    options = "--holdout test.txt --holdout-share 0.2 --language xx --min-sources 1"
    foreword(f"build words.txt --out a.fwd {options}")
    foreword("export a.fwd --out a.arpa")
    held_out = set((tmp_path / "test.txt").read_text().split())
    assert held_out
    assert set(words) - set((tmp_path / "a.arpa").read_text().split()) == held_out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("build none.txt --out a.fwd", "none.txt"),
        ("build empty.txt --out a.fwd", "no words"),
        ("build text.txt --out none/a.fwd", "no folder"),
        ("build text.txt --out text.txt", "overwritten"),
        ("build text.txt --out a.fwd --holdout text.txt", "overwritten"),
        ("build text.txt --out a.fwd --budget lots", "not a size"),
        ("build text.txt --out a.fwd --budget 0", "--budget"),
        ("build text.txt --out a.fwd --weight nan text.txt", "a number"),
        ("build text.txt --out a.fwd --memory 1MB", "at least 1GB"),
        ("build text.txt --out a.fwd --language English", "language code"),
        ("build text.txt --out a.fwd", "--min-sources 1"),
        ("build text.txt --out a.fwd --base none.fwd", "none.fwd"),
        ("build text.txt --out a.fwd --base text.txt", "not a Foreword model"),
        ("build text.txt --out a.fwd --base a.fwd", "overwritten"),
        ("build text.txt --out a.fwd --base starter --language xx", "no starter"),
        ("build text.txt --out a.fwd --base starter --smoothing stupid-backoff", "no --base"),
        ("build text.txt --out a.fwd --source-column who --base none", "needs a table"),
        ("build empty.txt --out a.fwd --budget 1.3MB", "--budget"),
        ("build text.txt --out a.fwd --dictionary text.txt", "text.aff"),
        ("predict --model-file text.txt a", "not a Foreword model"),
        ("export empty.txt --out a.arpa", "empty"),
    ],
)
def test_a_mistake_gets_a_clear_line(foreword, tmp_path, line, cause):
    (tmp_path / "empty.txt").touch()
    result = foreword(line)
    assert result.exit_code
    assert cause in result.stderr.splitlines()[-1]
    assert (tmp_path / "text.txt").read_text().startswith("How")
