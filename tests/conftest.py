"""A real server on loopback, and a real browser to use it."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import CHROMIUM_FLAGS, TIMEOUT_MS, App, Server


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("chromium is not on the PATH")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """One server for all tests. Its saved runs pile up, so a test must not count them."""
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def own_server(browser, tmp_path):
    """A cold server with no saved runs, which the test may kill and start again."""
    with Server(tmp_path) as server:
        yield server


@pytest.fixture
def new_app(browser):
    """Opens a browser session on a server. No session may show a traceback or call another host."""
    apps = []

    def open_app(server, **options):
        apps.append(App(browser, server, **options))
        return apps[-1]

    yield open_app
    problems = [problem for app in apps for problem in app.close()]
    assert not problems


@pytest.fixture
def app(new_app, server):
    return new_app(server)
