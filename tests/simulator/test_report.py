import subprocess
import sys

import pytest

from tests.reports import cut_off_tables
from tests.scripted import serving

pytest_plugins = ["tests.browser"]
pytestmark = pytest.mark.full

MARKUP = "to <script>document.title='x'</script><img src=x> & $a^$ {{ 7*7 }} 日本語"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "messages.txt").write_text(f"{MARKUP}\nthanks to you\n{'w' * 200}\n")
    with serving() as service:
        command = [sys.executable, "-m", "foreword_cli", "simulate", "messages.txt"]
        command += ["--target", service.target, "--compare", "reversed", "--report", "out.html"]
        subprocess.run(command, cwd=folder, check=True)
    return (folder / "out.html").as_uri()


def test_the_report_fetches_nothing_and_its_text_stays_text(report, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(report)
    assert fetched == [report]
    assert page.locator("script, img").count() == 0
    assert page.locator(".message").all_text_contents().count(MARKUP) == 2
    assert page.get_by_role("columnheader", name="reversed").is_visible()


def test_a_message_is_coloured_by_what_was_typed_and_what_was_tapped(report, page):
    page.goto(report)
    message = page.locator(".message", has_text="thanks to you").first
    assert message.locator(".typed").all_text_contents() == ["tha"]
    assert message.locator(".tapped").all_text_contents() == ["nks ", "to ", "you"]


def test_the_report_fits_a_phone_and_its_charts_follow_the_theme(report, page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(report)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.get_by_role("img").count() == 4
    fills = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        fills.add(page.locator(".chart text").first.evaluate("e => getComputedStyle(e).fill"))
    assert len(fills) == 2


def test_no_table_is_cut_off(report, page):
    assert cut_off_tables(page, report) == []
