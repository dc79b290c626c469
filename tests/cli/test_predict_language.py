from click.testing import CliRunner

from foreword_cli.main import main


def predict(*arguments):
    return CliRunner().invoke(main, ["predict", *arguments], catch_exceptions=False)


def test_predict_takes_a_starter_by_its_language():
    assert "Straße" in predict("--language", "de", "die stra").stdout


def test_a_language_does_not_go_with_a_named_model():
    result = predict("--language", "de", "--model-file", "own.fwd", "a")
    assert "leave out --model-file" in result.stderr
