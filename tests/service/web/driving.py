"""Calling the API as curl does, and using the bar as a person does."""

import json
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import expect

PARTNER = "https://partner.example"
KEY = "k" * 32
NODE_MODULES = Path(__file__).parents[3] / "node_modules"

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


class Site(NamedTuple):
    """Someone else's web server."""

    url: str
    folder: Path

    def publish(self, html):
        name = f"{len(list(self.folder.iterdir()))}.html"
        (self.folder / name).write_text(f'<!doctype html><meta charset="utf-8">{html}', "utf-8")
        return f"{self.url}/{name}"


# The text before and after the selection, and what is selected.
_PARTS = """(() => {
  const field = document.getElementById("message");
  if (!field.isContentEditable) {
    const { value, selectionStart: start, selectionEnd: end } = field;
    return [value.slice(0, start), value.slice(start, end), value.slice(end)];
  }
  const selected = getSelection().getRangeAt(0);
  const [before, after] = [new Range(), new Range()];
  for (const range of [before, after]) range.selectNodeContents(field);
  before.setEnd(selected.startContainer, selected.startOffset);
  after.setStart(selected.endContainer, selected.endOffset);
  return [before, selected, after].map((range) => `${range}`.replaceAll("\\u00a0", " "));
})()"""
_IS_ANSWERED = f"""(() => {{
  const [before, , after] = {_PARTS};
  return window.shown?.foreseen === false && shown.before === before && shown.after === after;
}})()"""


class Keyboard:
    """A page with a bar on the field #message."""

    def __init__(self, page):
        self.page = page
        self.field = page.locator("#message")
        self.words = page.locator("[part~=word]")
        self.extras = page.locator("[part~=extra]")
        self.state = page.locator("#state")
        self.press = page.keyboard.press
        page.add_init_script("addEventListener('foreword-show', (e) => (window.shown = e.detail))")

    def open(self, url, wait=True):
        self.page.goto(url)
        self.page.evaluate("document.getElementById('message').focus()")
        if wait:
            self.settle()
        return self

    def settle(self):
        """Waits for the service's own answer to the text at the cursor."""
        self.until(lambda: self.page.evaluate(_IS_ANSWERED))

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
        self.page.get_by_role("button", name=word, exact=True).first.click()

    @property
    def text(self):
        """With "|" at the cursor, or any selection in brackets."""
        before, selected, after = self.page.evaluate(_PARTS)
        return f"{before}[{selected}]{after}" if selected else f"{before}|{after}"

    def reads(self, text):
        """Waits for this `text`."""
        with suppress(AssertionError):
            self.until(lambda: self.text == text)
        assert self.text == text, self.text

    def hold_replies(self):
        """Suggest's requests wait in the returned dict, by their text, to be let through."""
        held = {}
        self._intercept(lambda route: held.update({route.request.post_data_json["text"]: route}))
        return held

    def until(self, condition):
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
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
