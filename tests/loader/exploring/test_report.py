import pytest

from foreword.corpus import find_files
from foreword.reports.provenance import Provenance
from foreword_loader.exploring.plots import short
from foreword_loader.exploring.report import write_report
from foreword_loader.exploring.survey import survey
from foreword_loader.settings import Settings
from tests.conftest import SMALL_CORPUS
from tests.reports import cut_off_tables

MARKUP = "<script>document.title='x'</script><img src=x> & $a^$ {{ 7*7 }} 日本語"
FOLDER, NAME = "<b>&amp;", '"><img src=x onerror=alert(1)>{{ 7*7 }}.txt'


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / FOLDER
    folder.mkdir()
    (folder / NAME).write_text(f"{MARKUP}\n{'w' * 48} {'m' * 48}\n" * 5)
    (folder / f"{'long' * 50}.txt").write_text("\n".join(SMALL_CORPUS))
    found = survey(find_files([str(folder)]), Settings())
    write_report(out := folder.parent / "out.html", found, Provenance([NAME], {}))
    return out.as_uri()


def test_short_numbers_have_three_figures():
    numbers = 1, 999, 1000, 999_999, 4_771_927
    assert list(map(short, numbers)) == ["1", "999", "1K", "1M", "4.77M"]


@pytest.mark.full
def test_the_report_fetches_nothing_and_its_text_stays_text(report, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(report)
    assert fetched == [report]
    assert page.locator("script, img, .note b").count() == 0
    assert page.get_by_role("rowheader", name=NAME, exact=True).is_visible()
    assert page.get_by_text(FOLDER).is_visible()
    assert "日本語" in page.locator(".cloud text").all_text_contents()


@pytest.mark.full
def test_the_keyboard_switches_stop_words_off(report, page):
    page.goto(report)
    shown = page.locator(".card", has=page.get_by_role("heading", name="Words", exact=True))
    assert "you: 13" in shown.get_by_role("img").get_attribute("aria-label")
    page.get_by_role("radio", name="All words").press("ArrowRight")
    label = shown.get_by_role("img").get_attribute("aria-label")
    assert "you:" not in label
    assert "script: 5" in label


@pytest.mark.full
def test_the_report_fits_a_phone_and_its_cloud_follows_the_theme(report, page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(report)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.get_by_role("img").count() == 10
    fills = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        fills.append(page.locator(".cloud text").first.evaluate("e => getComputedStyle(e).fill"))
    assert fills[0] != fills[1]


def test_no_table_is_cut_off(report, page):
    assert cut_off_tables(page, report) == []
