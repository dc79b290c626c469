"""The suggestion bar, in a browser."""

import re
from datetime import datetime

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.full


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


def test_tab_never_traps_the_focus(keyboard):
    keyboard.press("Tab")
    expect(keyboard.words.first).to_be_focused()
    keyboard.press("Shift+Tab")
    keyboard.type("How are ")
    keyboard.press("Escape")
    keyboard.press("Tab")
    keyboard.press("Tab")
    expect(keyboard.page.locator("#show-keys")).to_be_focused()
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
    expect(voice).to_contain_text(", ".join(keyboard.words.all_inner_texts()))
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
    with keyboard.page.expect_request(lambda request: "How" in request.post_data) as sent:
        keyboard.field.fill("😀" * 5000 + " How are ")
    assert sent.value.post_data_json["text"] == "😀" * 503 + " How are "


def test_the_sure_correction_shows_and_backspace_offers_the_other_readings(keyboard):
    def reading(text, sure=False):
        return {"text": text, "replaces": "wlak", "apply_on_space": sure}

    keyboard.type("I ")
    readings = [reading("walk", sure=True), reading("weak"), reading("flak")]
    keyboard.alter_replies(lambda _: {"corrections": readings, "look_ahead": []})
    keyboard.type("wlak")
    sure = keyboard.page.locator("[part~=sure]")
    expect(sure).to_have_text("walk")
    keyboard.type(" ")
    assert keyboard.text == "I walk |"
    keyboard.press("Backspace")
    keyboard.settle()
    expect(keyboard.words).to_have_text(["walk", "weak", "flak"])
    expect(sure).to_have_count(0)
    keyboard.tap("weak")
    assert keyboard.text == "I weak |"


def test_an_emoji_has_its_own_place(keyboard):
    keyboard.put("I want pizza |")
    expect(keyboard.words).to_have_count(3)
    keyboard.page.locator("[part~=emoji]", has_text="🍕").click()
    assert keyboard.text == "I want pizza 🍕 |"


def test_a_slow_link_corrects_every_word_while_the_typing_goes_on(keyboard):
    link = keyboard.page.context.new_cdp_session(keyboard.page)
    link.send("Network.enable")
    slow = {"offline": False, "latency": 500, "downloadThroughput": -1, "uploadThroughput": -1}
    link.send("Network.emulateNetworkConditions", slow)
    keyboard.page.keyboard.type("That is teh problen, and see yuo soon", delay=30)
    keyboard.reads("That is the problem, and see you soon|")
    expect(keyboard.page.locator("#latency")).to_have_text(re.compile(r"\d{3,} ms"))


def test_words_typed_while_the_link_is_down_are_corrected_when_it_returns(keyboard):
    keyboard.page.context.set_offline(True)
    keyboard.page.keyboard.type("That is teh problen we")
    expect(keyboard.state).to_have_text("Offline")
    keyboard.page.context.set_offline(False)
    keyboard.reads("That is the problem we|")


def test_tab_keeps_a_word_that_the_bar_has_not_caught_up_with(keyboard):
    keyboard.type("See you ")
    keyboard.hold_replies()
    keyboard.page.keyboard.type("Tuesdays")
    keyboard.press("Tab")
    assert keyboard.text == "See you Tuesdays|"
    expect(keyboard.field).to_be_focused()
