"""Firefox as Mozilla ships it. Playwright needs its own patched build, so Puppeteer drives it."""

import json
import shutil
import subprocess
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.service.web.driving import Keyboard


@contextmanager
def firefox_keyboard():
    """A `Keyboard` with no locators. Leaving fails if a script on the page has thrown."""
    if not (program := shutil.which("firefox") or shutil.which("firefox-esr")):
        pytest.fail("These tests need `firefox` on PATH.")
    command = ["node", Path(__file__).with_suffix(".js"), program]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", **pipes) as driver:

        def call(name, argument):
            print(json.dumps([name, argument]), file=driver.stdin, flush=True)
            return json.loads(driver.stdout.readline())

        page = SimpleNamespace(
            goto=partial(call, "goto"),
            evaluate=partial(call, "evaluate"),
            add_init_script=partial(call, "addInitScript"),
            keyboard=SimpleNamespace(type=partial(call, "type"), press=partial(call, "press")),
            wait_for_timeout=lambda milliseconds: time.sleep(milliseconds / 1000),
            locator=lambda _: None,
        )
        keyboard = Keyboard(page)
        keyboard.tap = partial(call, "tap")
        yield keyboard
    assert driver.returncode == 0
