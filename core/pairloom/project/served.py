"""The library that this process serves."""

from functools import cache
from pathlib import Path

from pairloom.project.library import Library


@cache
def served_library(folder: Path) -> Library:
    """The app shares it with `pairloom open`, so what was just stored is not read back."""
    return Library(folder)
