import pytest

from foreword import Options, Predictor
from tests.servers import run_foreword


@pytest.fixture(scope="module")
def predictor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("look-ahead")
    places = ["Zurich", "the park", "12 Main Street", '"home"', "a shop", "an inn", "our flat"]
    (folder / "text.txt").write_text("".join(f"We met at {place} today.\n" for place in places * 9))
    options = ("--base", "none", "--min-sources", 1, "--out", folder / "model.fwd")
    run_foreword("build", folder / "text.txt", *options)
    return Predictor.open(folder / "model.fwd")


def test_a_word_may_open_with_a_capital_a_digit_or_a_quote(predictor):
    reply = predictor.bar("We met at ", Options(1, look_ahead=True))
    steps = {step for step, _ in reply.look_ahead}
    assert {"Z", "t", "1", '"'} <= steps
    assert not {"z", "(", "$"} & steps
