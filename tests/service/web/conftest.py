import pytest

from tests.servers import Server
from tests.service.web.driving import PARTNER, Keyboard


@pytest.fixture(scope="module")
def server(small_model, build_model):
    cats = build_model(["How are cats fed?", "It is dated 1/2/2020.", "Go to room 12."] * 5)
    with Server(
        *("--model-file", small_model, "--model-file", f"cats={cats}"),
        *("--web", "127.0.0.1:0", "--web-origin", PARTNER, "--metrics", "127.0.0.1:0"),
    ) as started:
        yield started


@pytest.fixture
def keyboard(page, server):
    return Keyboard(page).open(server.web)
