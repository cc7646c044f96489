"""Words for the screen."""

import re


def plain(text: object) -> str:
    """Escape a user's text for anywhere that Streamlit reads Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Emoji codes, icons and bare links are found after unescaping; a word joiner breaks them up.
    return re.sub(r"(\\[:@]|(?<=www)\\\.)", "\u2060\\1\u2060", escaped)


def counted(number: int, noun: str) -> str:
    """Return "1 row", "1,200 rows" and the like."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
