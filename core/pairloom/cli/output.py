"""Where a command's results and remarks go."""

import re
import sys

_CLEAR_LINE = "\r\x1b[K"


def say(text: str) -> None:
    """Print a note on standard error. Control characters from a user's file are blanked."""
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
    print(_CLEAR_LINE * sys.stderr.isatty() + printable, file=sys.stderr)


def show_progress(share: float, words: str) -> None:
    """Keep one line of progress on a terminal, and none in a log."""
    if sys.stderr.isatty():
        # The cursor is left at the start, so that whatever comes next writes over the line.
        line = f"{share:4.0%} {words}\r" if share < 1 else ""
        print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
