import contextlib
import os

import pytest
from playwright.sync_api import Error

import harness


@pytest.fixture(scope="session")
def browser():
    with contextlib.ExitStack() as stack:
        try:
            browser = stack.enter_context(harness.chromium())
        except Error as error:
            if os.environ.get("CI") or "Executable doesn't exist" not in error.message:
                raise
            pytest.skip("no browser: install Chromium, or run `playwright install chromium`")
        yield browser


@pytest.fixture(scope="session")
def _shared_server(tmp_path_factory):
    with harness.Server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def server(_shared_server):
    """One server for all tests. Work in a project of your own, and leave it running."""
    start = len(_shared_server.log)
    yield _shared_server
    output = _shared_server.log[start:]
    assert "Uncaught app" not in output, output


@pytest.fixture
def new_page(browser):
    """Opens a page for one more visitor. An outside request or a script error fails the test."""
    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(harness.visitor(browser, **options))


@pytest.fixture
def page(new_page):
    return new_page()
