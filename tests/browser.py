"""Headless Chromium, for test modules that set `pytest_plugins = ["tests.browser"]`."""

import shutil

import pytest
from playwright.sync_api import sync_playwright


# Playwright keeps an event loop running while it lives, which would break later asyncio tests.
@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (program := next(found, None)):
        pytest.fail("These tests need `chromium` on PATH.")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A fresh page. The test fails if a script on it throws."""
    context = browser.new_context()
    opened = context.new_page()
    thrown = []
    opened.on("pageerror", lambda error: thrown.append(error))
    yield opened
    opened.unroute_all(behavior="ignoreErrors")  # Else a handler under way fails the next test.
    context.close()
    assert not thrown
