from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from foreword import Predictor
from foreword.corpus import find_files
from foreword_loader.building import build
from foreword_loader.settings import Settings
from foreword_loader.starter import starter_model

pytest_plugins = [f"tests.{m}" for m in ("servers", "browser") if Path(f"tests/{m}.py").exists()]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SMALL_CORPUS = [
    *["How are you today? I am fine, thank you."] * 3,
    *["Thank you for the help. See you tomorrow!"] * 2,
    "How are things in London? I will be there on Monday.",
    "How are we doing for time? We're late, and I don't know the way.",
    "Thank you very much for the lovely dinner.",
    "The meeting is at 10 in room 42, on the second floor.",
    "I went to the shop and bought 3 apples.",
    "That is not a problem. Let me know what you think.",
    "Write to ann@example.com or see https://example.com/help for more.",
    "Have a good day, and see you soon.",
]


@pytest.fixture(scope="session")
def build_model(tmp_path_factory):
    """Builds a model file from lines of text, with any of `Settings`' fields."""
    folder, numbers = tmp_path_factory.mktemp("models"), count()

    def from_lines(lines, **chosen):
        corpus = folder / f"{next(numbers)}.txt"
        corpus.write_text("\n".join(lines), encoding="utf-8")
        build(find_files([str(corpus)]), corpus.with_suffix(".fwd"), Settings(**chosen))
        return corpus.with_suffix(".fwd")

    return from_lines


@pytest.fixture(scope="session")
def small_model(build_model):
    return build_model(SMALL_CORPUS)


@pytest.fixture(scope="session")
def starter():
    return Predictor.open(starter_model())
