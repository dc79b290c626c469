"""The keyboard page, in a browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.servers import free_port
from tests.service.web.driving import NODE_MODULES, Keyboard, call

MARKUP = "<img src=x onerror=alert(1)><b>"


def test_typing_shows_words_and_tab_saves_keys(page, server):
    fetched, complaints = [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    keyboard = Keyboard(page).open(server.web)
    keyboard.type("How are ")
    expect(keyboard.words).to_have_count(3)
    expect(page.locator("#ranking li")).to_have_count(5)
    expect(page.locator("#ranking li").first).to_contain_text("-gram")
    keyboard.press("Tab")
    expect(keyboard.words.first).to_have_text("today")
    assert keyboard.text == "How are you |"
    expect(page.locator("#saved")).to_have_text("3")
    expect(page.locator("#saved-share")).to_have_text("25% of the text")
    keyboard.press("ControlOrMeta+z")
    expect(page.locator("#saved")).to_have_text("0")
    keyboard.press("ControlOrMeta+Shift+z")
    expect(page.locator("#saved")).to_have_text("3")
    expect(page.locator("#latency")).to_contain_text("ms")
    assert all(url.startswith(server.web) for url in fetched)
    assert not complaints


@pytest.mark.full
def test_markup_stays_text(keyboard):
    keyboard.alter_replies(
        lambda reply: {"suggestions": [s | {"text": MARKUP} for s in reply["suggestions"]]}
    )
    keyboard.put(f"</textarea>{MARKUP} |")
    expect(keyboard.words.first).to_have_text(MARKUP)
    expect(keyboard.page.locator("#ranking .word").first).to_have_text(MARKUP)
    keyboard.press("Tab")
    assert keyboard.text == f"</textarea>{MARKUP} {MARKUP} |"
    expect(keyboard.page.locator("main img, main b")).to_have_count(0)


@pytest.mark.full
def test_the_longest_words_do_not_widen_a_phone(keyboard):
    keyboard.page.set_viewport_size({"width": 320, "height": 568})
    keyboard.alter_replies(
        lambda reply: {"suggestions": [s | {"text": "w" * 48} for s in reply["suggestions"]]}
    )
    keyboard.type("a")
    assert keyboard.page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.full
def test_the_picker_changes_the_model(keyboard):
    keyboard.type("How are ")
    keyboard.page.get_by_label("Model").select_option("cats")
    expect(keyboard.words.first).to_have_text("cats")


@pytest.mark.full
def test_a_lost_connection_shows_and_heals_without_a_key(page, start_server, small_model):
    arguments = ("--model-file", f"only={small_model}", "--web", f"127.0.0.1:{free_port()}")
    server = start_server(*arguments)
    keyboard = Keyboard(page).open(server.web)
    server.kill()
    page.keyboard.type("How are ")
    expect(page.get_by_role("alert")).to_contain_text("out of reach")
    expect(keyboard.words).to_have_count(0)
    start_server(*arguments)
    expect(keyboard.words.first).to_have_text("you")
    expect(keyboard.state).to_have_text("Connected")
    expect(page.locator("#trouble")).to_be_empty()


@pytest.mark.full
def test_a_silent_service_shows_while_the_typing_goes_on(keyboard, server):
    with server.frozen():
        keyboard.until(lambda: keyboard.press("a") or keyboard.state.inner_text() == "Offline")
    expect(keyboard.state).to_have_text("Connected")


@pytest.mark.full
def test_the_page_asks_for_a_token_and_does_not_store_it(page, start_server, small_model):
    page.goto(start_server("--model-file", small_model, "--web", "127.0.0.1:0", "--token", "a").web)
    expect(page.get_by_label("needs a token")).to_be_focused()
    page.keyboard.type("wrong\n")
    expect(page.locator("#token-note")).to_contain_text("not one that this service accepts")
    page.keyboard.type("a\n")
    expect(page.locator("textarea")).to_be_focused()
    expect(page.get_by_label("Model")).to_have_value("default")
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0


@pytest.mark.full
def test_the_switch_says_that_learning_needs_redis(keyboard):
    switch = keyboard.page.get_by_role("switch")
    switch.click()
    expect(keyboard.page.locator("#learning-note")).to_contain_text("Redis")
    expect(switch).not_to_be_checked()
    assert keyboard.page.evaluate("localStorage.length") == 0


@pytest.fixture
def with_redis(redis_server, start_server, small_model):
    redis_server.load(small_model)
    return start_server("--redis", redis_server.url, "--web", "127.0.0.1:0")


@pytest.mark.full
def test_a_degraded_answer_is_marked(page, with_redis, redis_server):
    keyboard = Keyboard(page).open(with_redis.web)
    redis_server.kill()
    keyboard.put("Thank you very |")
    expect(keyboard.state).to_have_text("Degraded")


@pytest.mark.full
def test_words_are_learned_only_with_the_switch_on_and_until_forgotten(page, with_redis):
    keyboard = Keyboard(page).open(with_redis.web)
    note, sent = page.locator("#learning-note"), []
    page.on("request", lambda request: sent.append(request.url))

    def finish(message):
        keyboard.field.fill(message)
        keyboard.tap("Finish message")
        expect(keyboard.field).to_have_value("")

    finish("We saw a quokka")
    assert page.evaluate("localStorage.length") == 0
    assert not any(url.endswith("/learn") for url in sent)

    page.get_by_role("switch").click()
    expect(note).to_contain_text("On.")
    finish("We saw a quokka")
    finish("I like the quokka")
    keyboard.open(with_redis.web).put("A quo|")
    expect(keyboard.words.first).to_have_text("quokka")
    profile = {"profile_key": json.loads(page.evaluate("Object.values(localStorage)[0]"))["key"]}
    assert call(with_redis, "/v1/export-profile", profile).json["phrases"]

    keyboard.tap("Forget me")
    expect(note).to_contain_text("Forgotten")
    expect(keyboard.words.filter(has_text="quokka")).to_have_count(0)
    assert call(with_redis, "/v1/export-profile", profile).json["phrases"] == []
    assert page.evaluate("localStorage.length") == 0


@pytest.mark.full
def test_a_message_is_learned_once_and_corrected_though_the_link_drops(page, with_redis):
    keyboard = Keyboard(page).open(with_redis.web)
    note = page.locator("#learning-note")
    page.get_by_role("switch").click()
    expect(note).to_contain_text("On.")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    def uses():
        key = json.loads(page.evaluate("Object.values(localStorage)[0]"))["key"]
        phrases = call(with_redis, "/v1/export-profile", {"profile_key": key}).json["phrases"]
        return {each["text"]: each["uses"] for each in phrases}

    page.route("**/v1/learn", lose_the_reply, times=1)
    keyboard.field.press_sequentially("That is not a problen")
    keyboard.tap("Finish message")
    expect(note).to_contain_text("out of reach")
    assert keyboard.text == "That is not a problem|"
    keyboard.tap("Finish message")
    expect(keyboard.field).to_have_value("")
    assert uses()["problem"] == 1
    assert "problen" not in uses()

    keyboard.put("That is not a problem|")
    keyboard.tap("Finish message")
    expect(keyboard.field).to_have_value("")
    assert uses()["problem"] == 2


@pytest.mark.full
def test_a_second_language_is_mixed_in(page, start_server, small_model, build_model):
    spanish = build_model(["Hasta mañana, amigo."] * 5, language="es")
    models = ("--model-file", small_model, "--model-file", f"es={spanish}")
    keyboard = Keyboard(page).open(start_server(*models, "--web", "127.0.0.1:0").web)
    word = keyboard.words.filter(has_text="mañana")
    keyboard.put("Hasta mañ|")
    page.get_by_label("Second language").select_option("es")
    expect(word).to_be_visible()
    page.get_by_label("Model").select_option("es")
    expect(page.get_by_label("Second language").locator("option")).to_have_text(
        ["None", "default (en)"]
    )
    expect(page.get_by_role("button", name="ñ", exact=True)).to_be_visible()


@pytest.mark.full
def test_the_on_screen_keys_send_where_they_were_touched(keyboard):
    page, sent = keyboard.page, {}
    page.on("request", lambda r: sent.update({r.post_data_json["text"]: r.post_data_json["taps"]}))
    keys = page.get_by_role("group", name="On-screen keys")

    def touch(name, across=0.5):
        key = keys.get_by_role("button", name=name, exact=True)
        box = key.bounding_box()
        page.mouse.click(box["x"] + across * box["width"], box["y"] + box["height"] / 2)
        keyboard.settle()

    keyboard.put("Not a prob|")
    for name, across in [("l", 0.5), ("r", 0.1), ("x", 0.5), ("Backspace", 0.5), ("n", 0.9)]:
        touch(name, across)
    near = [[key["text"] for key in tap["keys"][:2]] for tap in sent["Not a problrn"]]
    assert near[1:] == [["r", "e"], ["n", "m"]]
    assert len(near) == 3
    for name in ("space", "Shift", "A", "b"):
        touch(name)
    assert keyboard.text == "Not a problem Ab|"
    assert len(sent["Not a problem Ab"]) == 2


@pytest.mark.full
@pytest.mark.parametrize(("scheme", "width"), [("light", 1100), ("dark", 360)])
def test_axe_finds_no_fault_of_accessibility(keyboard, scheme, width):
    page = keyboard.page
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate((NODE_MODULES / "axe-core/axe.min.js").read_text("utf-8"))
    phrase = {"text": "you very much", "replaces": ""}
    keyboard.alter_replies(lambda _: {"phrase": phrase, "expects": "EXPECTATION_NUMBER"})
    for text in ("Thank |", "I love |", "Not a problen|"):
        keyboard.put(text)
        found = page.evaluate("axe.run({ preload: false })")
        assert found["passes"]
        faults = [(v["id"], [node["target"] for node in v["nodes"]]) for v in found["violations"]]
        assert not faults
