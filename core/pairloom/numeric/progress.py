"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done and a few plain words. It may raise to cancel the work."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Return the progress of a stage that takes the whole from `start` to `end`."""
    return lambda share, words: progress(start + share * (end - start), words)
