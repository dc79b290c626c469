"""The suggestion bar, in a browser."""

import threading
from datetime import datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.service.web.driving import Keyboard

pytestmark = pytest.mark.full


@pytest.mark.parametrize(
    ("start", "word", "then", "result"),
    [
        ("How are |", "you", "", "How are you |"),
        ("How are |", "you", "?", "How are you?|"),
        ("How are |", "you", " now", "How are you now|"),
        ("How are |", "you", "(", "How are you (|"),
        ("How are |?", "you", "", "How are you|?"),
        ("How are |today", "you", "", "How are you |today"),
        ("How are y| today", "you", ",", "How are you, |today"),
        ("for the he|llo there", "help", "", "for the help |there"),
        ('😀 See "tom|', "tomorrow", "", '😀 See "tomorrow |'),
        ("I am fine,|", "thank", "", "I am fine, thank |"),
    ],
)
def test_a_tap_leaves_the_spaces_that_a_person_would(keyboard, start, word, then, result):
    keyboard.put(start)
    keyboard.tap(word)
    keyboard.type(then)
    assert keyboard.text == result
    expect(keyboard.field).to_be_focused()


@pytest.mark.parametrize("typed", ["How are ", "How are y"])
def test_undo_takes_back_a_tap_and_no_more(keyboard, typed):
    keyboard.type(typed)
    keyboard.press("Tab")
    assert keyboard.text == "How are you |"
    keyboard.press("ControlOrMeta+z")
    assert keyboard.text == f"{typed}|"


def test_space_corrects_and_backspace_takes_it_back_for_good(keyboard):
    keyboard.type("Thank yuo")
    keyboard.type(" ")
    assert keyboard.text == "Thank you |"
    keyboard.press("Backspace")
    assert keyboard.text == "Thank yuo|"
    keyboard.settle()
    keyboard.type(" ")
    assert keyboard.text == "Thank yuo |"


@pytest.mark.parametrize(
    ("keys", "result", "taken_back"),
    [("!", "you!", "yuo"), (",", "you,", "yuo"), (". ", "you. ", "yuo."), (".c", "yuo.c", "yuo.")],
)
def test_punctuation_corrects_too_but_a_dot_may_be_in_an_address(
    keyboard, keys, result, taken_back
):
    keyboard.type("Thank yuo")
    for key in keys:
        keyboard.type(key)
    assert keyboard.text == f"Thank {result}|"
    keyboard.press("Backspace")
    assert keyboard.text == f"Thank {taken_back}|"


def test_a_long_word_stays_on_one_line_on_a_phone(keyboard):
    keyboard.page.set_viewport_size({"width": 360, "height": 740})
    keyboard.alter_replies(
        lambda _: {"suggestions": [{"text": "Congratulations", "replaces": "C"}]}
    )
    keyboard.type("C")
    lines = (
        "b => { const r = new Range(); r.selectNodeContents(b); return r.getClientRects().length }"
    )
    expect(keyboard.words.first).to_have_text("Congratulations")
    assert keyboard.words.first.evaluate(lines) == 1


def test_a_correction_is_made_though_the_space_overtook_its_reply(keyboard):
    keyboard.type("Thank yu")
    held = keyboard.hold_replies()
    keyboard.page.keyboard.type("o ")
    keyboard.until(lambda: "Thank yuo" in held)
    held["Thank yuo"].continue_()
    expect(keyboard.field).to_have_value("Thank you ")


def test_tab_never_traps_the_focus(keyboard):
    keyboard.press("Tab")
    expect(keyboard.words.first).to_be_focused()
    keyboard.press("Shift+Tab")
    keyboard.type("How are ")
    keyboard.press("Escape")
    keyboard.press("Tab")
    keyboard.press("Tab")
    expect(keyboard.page.locator("#finish")).to_be_focused()
    assert keyboard.text == "How are |"


@pytest.mark.parametrize("keys", ["ArrowDown Tab", "Escape Tab ArrowRight Enter"])
def test_keys_alone_reach_the_other_words(keyboard, keys):
    keyboard.type("How are ")
    second = keyboard.words.nth(1).inner_text()
    for key in keys.split():
        keyboard.press(key)
    assert keyboard.text == f"How are {second} |"
    expect(keyboard.field).to_be_focused()


def test_a_screen_reader_hears_the_words_and_what_was_inserted(keyboard):
    voice = keyboard.page.locator("foreword-bar").get_by_role("status")
    keyboard.type("How are ")
    expect(voice).to_have_text(", ".join(keyboard.words.all_inner_texts()))
    keyboard.hold_replies()
    keyboard.press("Tab")
    assert voice.text_content() == "Inserted you"


def test_an_input_method_keeps_its_keys_and_a_tap_ends_its_word(keyboard):
    keyboard.type("See you ")
    ime = keyboard.page.context.new_cdp_session(keyboard.page)
    ime.send("Input.imeSetComposition", {"text": "tom", "selectionStart": 3, "selectionEnd": 3})
    keyboard.settle()
    tab = "new KeyboardEvent('keydown', {key: 'Tab', isComposing: true, cancelable: true})"
    assert keyboard.field.evaluate(f"field => field.dispatchEvent({tab})")
    assert keyboard.text == "See you tom|"
    keyboard.tap("tomorrow")
    ime.send("Input.insertText", {"text": "at"})  # It would replace a composition left open.
    assert keyboard.text == "See you tomorrow at|"


def test_a_late_reply_does_not_replace_a_newer_one(keyboard):
    keyboard.type("How are")
    held = keyboard.hold_replies()
    keyboard.page.keyboard.type(" w")
    keyboard.until(lambda: len(held) == 2)
    held["How are w"].continue_()
    keyboard.settle()
    with keyboard.page.expect_request_finished():
        held["How are "].continue_()
    keyboard.page.wait_for_timeout(300)
    assert keyboard.page.evaluate("shown.before") == "How are w"


def test_a_bar_that_is_behind_completes_its_own_word_and_no_other(keyboard):
    keyboard.alter_replies(lambda _: {"look_ahead": []})
    keyboard.type("See you t")
    keyboard.hold_replies()
    keyboard.page.keyboard.type("om")
    keyboard.tap("tomorrow")
    keyboard.press("Tab")
    assert keyboard.text == "See you tomorrow |"


def test_look_ahead_shows_a_key_and_a_tap_before_any_reply(keyboard):
    keyboard.type("How are ")
    keyboard.hold_replies()
    keyboard.press("y")
    assert keyboard.page.evaluate("[shown.before, shown.foreseen]") == ["How are y", True]
    keyboard.press("Tab")
    assert keyboard.words.first.inner_text() == "today"


def test_a_date_and_digits_are_offered_where_they_are_expected(keyboard):
    keyboard.page.clock.set_fixed_time(datetime(2031, 3, 4, 12))
    keyboard.page.get_by_label("Model").select_option("cats")
    keyboard.put("It is dated |")
    keyboard.tap("March 4, 2031")
    keyboard.type(". Go to room ")
    keyboard.tap("4")
    keyboard.settle()
    keyboard.tap("2")
    keyboard.press("Tab")
    assert keyboard.text == "It is dated March 4, 2031. Go to room 42|"


def test_french_keeps_its_space_before_a_question_mark(keyboard):
    keyboard.type("How are ")
    keyboard.field.evaluate("field => (field.lang = 'fr_FR')")
    keyboard.press("Tab")
    keyboard.type("?")
    assert keyboard.text == "How are you ?|"


def test_only_the_end_of_a_long_text_is_sent_and_no_character_is_split(keyboard):
    with keyboard.page.expect_request("**/v1/suggest") as sent:
        keyboard.field.fill("😀" * 5000 + " How are ")
    assert sent.value.post_data_json["text"] == "😀" * 503 + " How are "


@pytest.fixture
def site(tmp_path):
    """Someone else's web server."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_bar_works_on_a_listed_site_and_no_other(
    page, site, tmp_path, start_server, small_model
):
    server = start_server(
        *("--model-file", small_model, "--web", "127.0.0.1:0"),
        *("--web-origin", site, "--token", "sesame"),
    )
    (tmp_path / "index.html").write_text(f"""<!doctype html>
        <textarea id="message"></textarea>
        <foreword-bar for="message"></foreword-bar>
        <script type="module">
          import "{server.web}/foreword-bar.js";
          document.querySelector("foreword-bar").token = "sesame";
        </script>""")
    keyboard = Keyboard(page).open(site)
    keyboard.type("How are ")
    keyboard.press("Tab")
    assert keyboard.text == "How are you |"
    with page.expect_event("requestfailed", lambda request: request.url.endswith("bar.js")):
        page.goto(site.replace("127.0.0.1", "localhost"))
