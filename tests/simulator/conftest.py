import pytest

from tests.scripted import serving


@pytest.fixture
def service():
    with serving() as scripted:
        yield scripted
