import pytest

from foreword_simulator.streams import runner
from foreword_simulator.subjects import ServedModel
from tests.scripted import serving


@pytest.fixture
def service():
    with serving() as scripted:
        yield scripted


@pytest.fixture
def served(service):
    with runner() as loop:
        yield ServedModel("default", {"target": service.target}, loop)
