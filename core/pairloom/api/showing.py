"""The app in a process of its own, on loopback, beside a script or a notebook."""

import os
import signal
import socket
import subprocess
import sys
import time
import weakref
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pairloom.errors import InputError

PATIENCE_SECONDS, FRAME_HEIGHT = 120, 760
LOOPBACK = "127.0.0.1"
NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""On Windows, Ctrl-C reaches every process that shares the console."""
SAME_SITE = (
    f"if (location.hostname === 'localhost' && this.src.includes('{LOOPBACK}')) "
    f"this.src = this.src.replace('{LOOPBACK}', 'localhost')"
)
"""To a browser the two names are two sites, and another site's frame may be denied the storage that
keeps clicks and the cookie that uploads need. Only the page knows which name the notebook uses."""


class AppServer:
    """It ends with `stop`, or with the Python process that started it."""

    def __init__(self, home: Path) -> None:
        with socket.create_server((LOOPBACK, 0)) as probe:
            port = probe.getsockname()[1]
        flags = [f"--server.address={LOOPBACK}", f"--server.port={port}", "--server.headless=true"]
        self.url = f"http://{LOOPBACK}:{port}"
        with _interrupts_held():
            self._process = subprocess.Popen(
                [sys.executable, "-m", "pairloom", *flags],
                env=os.environ | {"PAIRLOOM_HOME": str(home)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # or its greeting would land in the cell
                creationflags=NO_CONSOLE,
            )
        self.stop = weakref.finalize(self, _end, self._process)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not _is_listening(port):
            if not self.running or time.monotonic() > deadline:
                self.stop()
                raise InputError("The app did not start. Run `pairloom` in a terminal to see why.")
            time.sleep(0.1)

    @property
    def running(self) -> bool:
        return self._process.poll() is None


def present(url: str) -> None:
    """Show a page in the notebook's cell or, from a terminal, in the browser."""
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        frame = ipython.display.IFrame(url, "100%", FRAME_HEIGHT, [f'onload="{SAME_SITE}"'])
        ipython.display.display(frame)
    elif sys.stdin and sys.stdin.isatty():
        webbrowser.open(url)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Jupyter's stop button signals the kernel's children too. One started here never gets it."""
    if sys.platform == "win32":  # see NO_CONSOLE
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()  # every edit is on the disk before it is acknowledged
    process.wait()
