import math
import subprocess
import sys

import numpy as np
import pocketsphinx
import pytest

from foreword.errors import ForewordError
from foreword_loader.formats import open_model
from foreword_loader.formats.sphinx import read_sphinx, starter_path


@pytest.fixture(scope="module")
def starter():
    return read_sphinx(starter_path())


def log10_probability(model, words):
    return model.prob(words[::-1]) * math.log10(1.0001)


@pytest.fixture(scope="module")
def library():
    return pocketsphinx.NGramModel.readfile(str(starter_path()))


def test_probabilities_agree_with_the_library(starter, library):
    for order in starter.orders:
        for row in np.linspace(0, len(order.ids) - 1, 500).astype(int):
            words = [starter.words[i] for i in order.ids[row]]
            assert order.value[row] == pytest.approx(log10_probability(library, words), abs=2e-4)


def test_back_offs_agree_with_the_library(starter, library):
    # No n-gram ends in <s> but its own unigram, so the library must back off to reach it.
    for order in starter.orders[:2]:
        for row in np.linspace(0, len(order.ids) - 1, 200).astype(int):
            words = [*(starter.words[i] for i in order.ids[row]), "<s>"]
            step = log10_probability(library, words) - log10_probability(library, words[1:])
            assert order.backoff[row] == pytest.approx(step, abs=2e-4)


def test_finding_the_starter_model_does_not_import_its_package():
    script = (
        "import sys; from foreword_loader.formats.sphinx import starter_path;"
        "starter_path(); print('pocketsphinx' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.mark.parametrize("length", [19, 25, 1_000_000, -3])
def test_a_file_cut_short_is_an_error(tmp_path, length):
    (tmp_path / "cut").write_bytes(starter_path().read_bytes()[:length])
    with (
        pytest.raises(ForewordError, match="damaged or cut short"),
        open_model([str(tmp_path / "cut")]),
    ):
        pass
