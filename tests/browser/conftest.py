import contextlib
import os

import pytest
from playwright.sync_api import Error

import harness
from pairloom.project import Library

# One process serves all of a visitor's tabs, and keeps the scripts that it has compiled. No page
# lives long enough to repay V8's optimising compilers.
FRUGAL = ("--process-per-site", "--js-flags=--max-opt=1 --no-flush-bytecode")


@pytest.fixture(scope="session")
def browser():
    with contextlib.ExitStack() as stack:
        try:
            browser = stack.enter_context(harness.chromium(*FRUGAL))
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
    """One server for all tests. Each finds it without projects, and must leave it running."""
    start = len(_shared_server.log)
    yield _shared_server
    output = _shared_server.log[start:]
    library = Library(_shared_server.home)
    for listing in library.recent():
        library.delete(listing.id)
    assert "Uncaught app" not in output, output


@pytest.fixture
def new_page(browser):
    """Opens a page for one more visitor. An outside request or a script error fails the test."""
    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(harness.visitor(browser, **options))


@pytest.fixture(scope="session")
def _first_tab(browser, _shared_server):
    """An idle tab, which keeps its visitor's process alive between tests."""
    tab = harness.laptop(browser).new_page()
    tab.goto(f"{_shared_server.url}/_stcore/health")
    return tab


@pytest.fixture
def page(_first_tab):
    """Like `new_page()`, but quicker: the visitor is new in all but the browser's caches."""
    context = _first_tab.context
    context.clear_cookies()
    _first_tab.evaluate("localStorage.clear()")
    with harness.watched(context):
        yield context.new_page()
        for tab in context.pages[1:]:
            tab.close()
