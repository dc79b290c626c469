"""Calling the API as curl does, and using the bar as a person does."""

import json
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple

from playwright.sync_api import expect

PARTNER = "https://partner.example"
KEY = "k" * 32

expect.set_options(timeout=30_000)


class Reply(NamedTuple):
    status: int
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def message(self):
        return self.json["error"]["message"]


def call(server, path, body=None, method=None, **headers):
    """A dict is sent as JSON, and anything else as it is."""
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    with closing(HTTPConnection(server.web.removeprefix("http://"), timeout=60)) as connection:
        connection.request(method or ("GET" if body is None else "POST"), path, data, named)
        reply = connection.getresponse()
        return Reply(reply.status, reply.headers, reply.read())


class Keyboard:
    """A page with a text area and a bar."""

    def __init__(self, page):
        self.page = page
        self.field = page.locator("textarea")
        self.words = page.locator("[part~=word]")
        self.extras = page.locator("[part~=extra]")
        self.state = page.locator("#state")
        self.press = page.keyboard.press
        page.add_init_script("addEventListener('foreword-show', (e) => (window.shown = e.detail))")

    def open(self, url):
        self.page.goto(url)
        self.field.focus()
        self.settle()
        return self

    def settle(self):
        """Waits for the service's own answer to the text at the cursor."""
        self.page.wait_for_function(
            "([field]) => window.shown?.foreseen === false"
            " && shown.before === field.value.slice(0, field.selectionStart)"
            " && shown.after === field.value.slice(field.selectionStart)",
            arg=[self.field.element_handle()],
        )

    def type(self, text):
        self.page.keyboard.type(text)
        self.settle()

    def put(self, marked):
        """The cursor is at "|"."""
        before, after = marked.split("|")
        self.field.fill(before + after)
        for _ in after:
            self.press("ArrowLeft")
        self.settle()

    def tap(self, word):
        self.page.get_by_role("button", name=word, exact=True).click()

    @property
    def text(self):
        return self.field.evaluate(
            "f => `${f.value.slice(0, f.selectionEnd)}|${f.value.slice(f.selectionEnd)}`"
        )

    def hold_replies(self):
        """Suggest's requests wait in the returned dict, by their text, to be let through."""
        held = {}
        self._intercept(lambda route: held.update({route.request.post_data_json["text"]: route}))
        return held

    def until(self, condition):
        for _ in range(1500):
            if condition():
                return
            self.page.wait_for_timeout(20)
        raise AssertionError("still false after 30 s")

    def alter_replies(self, alter):
        def pass_on(route):
            reply = route.fetch().json()
            route.fulfill(json=reply | alter(reply))

        self._intercept(pass_on)

    def _intercept(self, handler):
        """A request made just after `route` returns may still slip past, so this waits."""
        self.page.route("**/probe", lambda route: route.fulfill())
        self.page.route("**/v1/suggest", handler)
        self.until(lambda: self.page.evaluate("fetch('/probe').then((reply) => reply.ok)"))
