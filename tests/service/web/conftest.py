import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.servers import Server
from tests.service.web.driving import PARTNER, Keyboard, Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield Site(f"http://127.0.0.1:{server.server_port}", folder)
        server.shutdown()


@pytest.fixture(scope="module")
def server(small_model, build_model, site):
    cats = build_model(["How are cats fed?", "It is dated 1/2/2020.", "Go to room 12."] * 5)
    with Server(
        *("--model-file", small_model, "--model-file", f"cats={cats}"),
        *("--web", "127.0.0.1:0", "--web-origin", PARTNER, "--metrics", "127.0.0.1:0"),
        *("--web-origin", site.url),
    ) as started:
        yield started


@pytest.fixture
def keyboard(page, server):
    return Keyboard(page).open(server.web)
