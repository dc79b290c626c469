"""The bar on someone else's page: each kind of field, in Chromium and in Firefox."""

import subprocess
from pathlib import Path

import pytest

from tests.service.web.driving import NODE_MODULES, Keyboard
from tests.service.web.firefox import firefox_keyboard

pytestmark = pytest.mark.full

BAR = '<foreword-bar for="message"></foreword-bar>'
FIELDS = {
    "textarea": f'<textarea id="message" cols="60" rows="4"></textarea>{BAR}',
    "contenteditable": f'<div id="message" contenteditable style="min-height: 4em"></div>{BAR}',
    "react": '<body><script src="react-field.js"></script>',
}


@pytest.fixture(scope="module")
def publish(site, server):
    source, bundle = Path(__file__).with_name("react-field.jsx"), site.folder / "react-field.js"
    options = ["--bundle", "--minify", "--jsx=automatic", f"--outfile={bundle}"]
    subprocess.run([NODE_MODULES / ".bin/esbuild", source, *options], check=True)
    script = f'<script type="module" src="{server.web}/foreword-bar.js"></script>'
    return lambda html: site.publish(f'<html lang="en">{html}{script}')


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, browser):
    """One for all the tests of a browser, as Firefox is slow to start."""
    if request.param == "firefox":
        with firefox_keyboard() as keyboard:
            yield keyboard
        return
    with browser.new_page() as page:
        thrown = []
        page.on("pageerror", lambda error: thrown.append(error))
        yield Keyboard(page)
    assert not thrown


@pytest.fixture(params=FIELDS)
def keyboard(request, tab, publish):
    yield tab.open(publish(FIELDS[request.param]))
    if request.param == "react":
        state = tab.page.evaluate("document.querySelector('output').textContent")
        assert state == tab.text.replace("|", "")


def test_taps_keep_the_text_around_them_and_space_it(keyboard):
    keyboard.type("Have a day")
    for _ in "day":
        keyboard.press("ArrowLeft")
    keyboard.type("goo")
    keyboard.press("Tab")
    assert keyboard.text == "Have a good |day"
    keyboard.press("End")
    keyboard.type(",tomorr")
    keyboard.tap("tomorrow")
    keyboard.type("'s \"dinn")
    keyboard.tap("dinner")
    keyboard.type('"')
    assert keyboard.text == 'Have a good day, tomorrow\'s "dinner"|'
    assert keyboard.page.evaluate("document.activeElement.id") == "message"


def test_undo_takes_back_a_tap_and_typing_goes_on(keyboard):
    keyboard.type("See you tomor")
    keyboard.press("Tab")
    assert keyboard.text == "See you tomorrow |"
    keyboard.press("ControlOrMeta+z")
    keyboard.type("r")
    assert keyboard.text == "See you tomorr|"


def test_words_are_corrected_and_backspace_restores_one(keyboard):
    keyboard.page.keyboard.type("That is teh problen.")
    keyboard.reads("That is the problem.|")
    keyboard.press("Backspace")
    keyboard.type(" now")
    assert keyboard.text == "That is the problen now|"


def test_a_phrase_is_grey_text_at_the_cursor_and_the_arrow_takes_it(keyboard):
    keyboard.page.evaluate("""{
      const bar = document.querySelector("foreword-bar"), call = bar.call.bind(bar);
      const phrase = { text: "you very much", replaces: "y" };
      void (bar.call = async (...request) => ({ ...(await call(...request)), phrase }));
    }""")
    keyboard.type("Thank y")
    text, past_typed, below_top = keyboard.page.evaluate("""(() => {
      const field = document.getElementById("message"), style = getComputedStyle(field);
      const grey = document.querySelector("foreword-bar").shadowRoot.querySelector("[part=phrase]");
      const pen = new OffscreenCanvas(1, 1).getContext("2d");
      pen.font = `${style.fontSize} ${style.fontFamily}`;
      const [box, drawn] = [field.getBoundingClientRect(), grey.getBoundingClientRect()];
      const start = box.x + field.clientLeft + parseFloat(style.paddingLeft);
      const typed = pen.measureText("Thank y").width;
      return [grey.textContent, drawn.x - start - typed, drawn.y - box.y];
    })()""")
    assert text == "ou very much"
    assert abs(past_typed) < 2
    assert -1 < below_top < 6
    assert keyboard.text == "Thank y|"
    keyboard.press("ArrowRight")
    assert keyboard.text == "Thank you very much |"


def test_rich_text_keeps_its_marks_and_lines(tab, publish):
    html = '<p>Hi <b>Ann</b> <span contenteditable="false">@bo</span></p><p>It is <i>a</i></p>'
    keyboard = tab.open(publish(f'<div id="message" contenteditable>{html}</div>{BAR}'), wait=False)
    keyboard.press("ControlOrMeta+End")
    keyboard.page.evaluate("""{
      const bar = document.querySelector("foreword-bar"), call = bar.call.bind(bar);
      const held = new Promise((resolve) => (window.release = resolve));
      void (bar.call = (...request) => held.then(() => call(...request)));
    }""")
    keyboard.page.keyboard.type(" problen\n")
    keyboard.page.evaluate("release()")  # So the correction comes with the caret on an empty line.

    def texts(tag):
        found = f"[...document.querySelectorAll('#message {tag}')].map((e) => e.textContent)"
        return [" ".join(text.split()) for text in keyboard.page.evaluate(found)]

    keyboard.until(lambda: "It is a problem" in texts("p"))
    keyboard.page.keyboard.type("See you tomor")
    keyboard.tap("tomorrow")
    assert texts("p") == ["Hi Ann @bo", "It is a problem", "See you tomorrow"]
    assert texts("b") == ["Ann"]
    assert texts("i")[0] == "a problem"


def test_enter_corrects_before_the_page_sends(tab, publish):
    send = "if (event.key === 'Enter') document.title = this.value"
    keyboard = tab.open(publish(f'<input id="message" onkeydown="{send}">{BAR}'))
    keyboard.type("Not a problen")
    keyboard.press("Enter")
    assert keyboard.page.evaluate("document.title") == "Not a problem"


@pytest.mark.parametrize("field", FIELDS)
def test_an_input_method_that_composes_every_word(page, publish, field):
    keyboard = Keyboard(page).open(publish(FIELDS[field]))
    ime = page.context.new_cdp_session(page)

    def compose(word, then=None):
        for end in range(1, len(word) + 1):
            so_far = {"text": word[:end], "selectionStart": end, "selectionEnd": end}
            ime.send("Input.imeSetComposition", so_far)
        keyboard.settle()
        for text in then or ():
            ime.send("Input.insertText", {"text": text})

    compose("Thank", then=["Thank", " "])
    compose("yuo", then=["yuo "])  # Some keyboards commit the space with the word.
    keyboard.reads("Thank you |")
    compose("problen", then=["problen", " "])
    keyboard.reads("Thank you problem |")
    keyboard.press("Backspace")
    assert keyboard.text == "Thank you problen|"
    keyboard.type(" ")
    compose("tomor")
    keyboard.tap("tomorrow")
    compose("'s", then=["'s", " "])
    keyboard.reads("Thank you problen tomorrow's |")


def test_a_late_correction_waits_for_the_word_being_composed(page, publish):
    keyboard = Keyboard(page).open(publish(FIELDS["textarea"]))
    ime, held = page.context.new_cdp_session(page), keyboard.hold_replies()
    page.keyboard.type("A problen ")
    ime.send("Input.imeSetComposition", {"text": "no", "selectionStart": 2, "selectionEnd": 2})
    keyboard.until(lambda: "A problen" in held)
    page.unroute_all(behavior="ignoreErrors")
    keyboard.settle()
    assert keyboard.text == "A problen no|"
    ime.send("Input.insertText", {"text": "now"})
    keyboard.reads("A problem now|")


def test_only_what_fits_in_maxlength_is_offered(page, publish):
    keyboard = Keyboard(page).open(publish(f'<input id="message" maxlength="15">{BAR}'))
    keyboard.type("See you tom")
    assert "tomorrow" not in keyboard.words.all_inner_texts()
    keyboard.put("See ya tomorr|")
    keyboard.tap("tomorrow")
    assert keyboard.text == "See ya tomorrow|"


def test_the_bar_follows_a_field_that_comes_late_or_is_replaced(page, publish):
    keyboard = Keyboard(page)
    page.goto(publish(f"<main></main>{BAR}"))
    for _ in range(2):
        page.evaluate("document.querySelector('main').innerHTML = '<textarea id=message>'")
        keyboard.field.focus()
        keyboard.type("How are ")
        keyboard.press("Tab")
        assert keyboard.text == "How are you |"


def test_a_password_is_never_sent(page, publish):
    keyboard, sent = Keyboard(page).open(publish(f'<input id="message">{BAR}')), []
    page.on("request", lambda request: sent.append(request.post_data_json["text"]))
    keyboard.field.evaluate("field => (field.type = 'password')")
    page.keyboard.type("teh secret \n")
    keyboard.field.evaluate("field => Object.assign(field, { value: '', type: 'text' })")
    keyboard.type("a")
    assert set(sent) <= {"", "a"}


def test_a_copy_of_the_script_takes_properties_set_before_it_loaded(
    page, site, start_server, small_model
):
    server = start_server(
        *("--model-file", f"mine={small_model}", "--web", "127.0.0.1:0"),
        *("--web-origin", site.url, "--token", "sesame"),
    )
    copy = page.request.get(f"{server.web}/foreword-bar.js").body()
    (site.folder / "copy.js").write_bytes(copy)
    url = site.publish(f"""<textarea id="message"></textarea>
        <foreword-bar id="bar" for="message" endpoint="{server.web}"></foreword-bar>
        <script>bar.token = "sesame"; bar.options = {{ model: "mine" }};</script>
        <script type="module" src="copy.js"></script>""")
    keyboard = Keyboard(page).open(url)
    keyboard.type("How are ")
    keyboard.press("Tab")
    assert keyboard.text == "How are you |"
    with page.expect_event("requestfailed", lambda request: request.url.endswith("/suggest")):
        page.goto(url.replace("127.0.0.1", "localhost"))  # An origin that is not listed.
