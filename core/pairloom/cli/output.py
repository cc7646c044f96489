"""Where a command's results and remarks go."""

import re
import shutil
import sys


def _clear_line() -> str:
    """Spaces, because Windows' older console prints an escape code as it is."""
    return f"\r{' ' * _width()}\r" if sys.stderr.isatty() else ""


def _width() -> int:
    return shutil.get_terminal_size().columns - 1  # a full line would wrap


def say(text: str) -> None:
    """Print a note on standard error. Control characters from a user's file are blanked."""
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
    print(_clear_line() + printable, file=sys.stderr)


def show_progress(share: float, words: str) -> None:
    """Keep one line of progress on a terminal, and none in a log."""
    if sys.stderr.isatty():
        # The cursor is left at the start, so that whatever comes next writes over the line.
        line = f"{share:4.0%} {words}"[: _width()] + "\r" if share < 1 else ""
        print(_clear_line() + line, end="", file=sys.stderr, flush=True)
