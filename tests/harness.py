"""A real server and a real browser, for tests and benchmarks.

with Server(home) as server, chromium() as browser, visitor(browser) as page:
    page.goto(server.url + "/?example=digits")
"""

import contextlib
import http.client
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
PAIRLOOM = (sys.executable, "-m", "pairloom")
STREAMLIT = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"))
# The shell builds no window around each visitor's page, which halves the cost of a visit.
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PATIENCE = 90  # seconds; the first use of compiled code on a busy machine takes a while

_our_ports = set()


def free_port():
    """A loopback port to serve on. Requests to it do not count as outside requests."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    _our_ports.add(port)
    return port


class Server:
    """The app in its own process, with ``home`` as PAIRLOOM_HOME. Restarts keep the port.

    ``args`` follow ``command``: ``Server(home, "demo")``, ``Server(home, "open", path)``,
    ``Server(home, command=STREAMLIT)``.
    """

    def __init__(self, home, *args, command=PAIRLOOM, env=None, cwd=None):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [*command, *map(str, args)]
        self.env = env or {}
        self.cwd = cwd or self.home
        self.process = None
        self._log = self.home / "server.log"

    @property
    def log(self):
        """All that the server has printed."""
        return self._log.read_text(errors="replace")

    def start(self):
        """Start, and wait until requests are answered."""
        flags = [f"--server.port={self.port}", "--server.headless=true"]
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, *flags],
                cwd=self.cwd,
                env=os.environ | {"PAIRLOOM_HOME": str(self.home)} | self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        deadline = time.monotonic() + PATIENCE
        while not self._answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"The server did not start:\n{self.log}")
            time.sleep(0.05)
        return self

    def stop(self):
        """Ask the server to finish, as Ctrl-C does."""
        if self.process is not None:
            self.process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(10)
            self.kill()

    def kill(self):
        """SIGKILL the server and its workers."""
        if self.process is not None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def restart(self):
        """SIGKILL, then start again on the same port and home."""
        self.kill()
        return self.start()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def _answers(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=5)
        with contextlib.closing(connection), contextlib.suppress(OSError):
            connection.request("GET", "/_stcore/health")
            return connection.getresponse().status == 200
        return False


@contextlib.contextmanager
def chromium(*more_flags):
    """Headless Chromium that can reach only loopback: the one on PATH, else Playwright's own."""
    found = filter(None, map(shutil.which, CHROMIUMS))
    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
        *more_flags,
    ]
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(found, None), args=flags)
        with contextlib.closing(browser):
            yield browser


@contextlib.contextmanager
def firefox():
    """The stock Firefox on PATH, headless and without DNS, driven through WebDriver BiDi."""
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=FIREFOX,
            firefox_user_prefs={"network.dns.disabled": True, "network.proxy.type": 0},
        )
        with contextlib.closing(browser):
            yield browser


def laptop(browser, **options):
    """A browser's window, with its own cookies. ``options`` go to Playwright's ``new_context``."""
    context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
    context.set_default_timeout(PATIENCE * 1000)
    return context


@contextlib.contextmanager
def watched(context):
    """Leaving the block fails if a page asked another host for anything or a script threw."""
    faults = []

    def check(request):
        url = urlsplit(request.url)
        ours = url.hostname in ("127.0.0.1", "localhost") and url.port in _our_ports
        if url.scheme in ("http", "https") and not ours:
            faults.append(f"outside request: {request.url}")

    def note(event):
        faults.append(f"page error: {event.error}")

    context.on("request", check)
    context.on("weberror", note)
    try:
        yield
    finally:
        context.remove_listener("request", check)
        context.remove_listener("weberror", note)
    assert not faults, "\n".join(faults)


@contextlib.contextmanager
def visitor(browser, **options):
    """A `watched` page on a new `laptop`."""
    context = laptop(browser, **options)
    with watched(context), contextlib.closing(context):
        yield context.new_page()


def settle(page):
    """Wait until the page's script has finished, and fail if it raised."""
    app = page.get_by_test_id("stApp")
    expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")
    expect(app).to_have_attribute("data-test-script-state", "notRunning")
    assert page.get_by_test_id("stException").count() == 0, "the script raised; see Server.log"
