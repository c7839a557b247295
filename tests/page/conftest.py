"""A real Chromium. Anything that the page writes to the console as an error fails the test."""

import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.needs import need

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
PATIENCE_MS = 90_000


def launch_chromium(playwright):
    """Its headless shell if that is there. The whole browser draws its own toolbar for each window, which is slow."""
    program = shutil.which("chromium-headless-shell") or need("chromium")
    return playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        yield browser
        browser.close()


@pytest.fixture
def tolerated():
    """Chromium logs every failed call. A test that causes one adds a part of that line here."""
    return []


@pytest.fixture
def new_window(browser, tolerated):
    """Opens a window that shares no storage with the others."""
    contexts, errors = [], []

    def new_window():
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 860}))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    yield new_window
    for context in contexts:
        context.close()
    assert [error for error in errors if not any(part in error for part in tolerated)] == []


@pytest.fixture
def page(new_window):
    return new_window()


@pytest.fixture
def visit(page, server):
    """Opens a route by the kind of link that the CLI prints."""

    def visit(route, token=None, window=page):
        window.goto("about:blank")
        window.goto(f"{server.url}/#token={token or server.token}&next={quote('#' + route, safe='')}")

    return visit
