"""Words for the screen."""

import re

from pairloom.data.wording import counted

__all__ = ["counted", "describe", "kind_name", "plain"]

UNDOABLE = {
    "pair": "a pair",
    "answer": "an answer",
    "skip": "“not sure”",
    "remove": "removing a pair",
    "count": "the number of clusters",
    "method": "the choice of method",
    "name": "a name",
    "group": "a group",
    "apart": "keeping rows apart",
    "aside": "setting rows aside",
    "restore": "putting rows back",
    "merge": "a merge",
    "split": "a split",
    "move": "a move",
    "flip": "a flip",
    "confirm": "a confirmation",
    "note": "a note",
    "audit": "keeping the check's answers",
    "column": "pairs from a column",
    "import": "an import",
    "data": "a change to the data",
}


def plain(text: object) -> str:
    """Escape a user's text for anywhere that Streamlit reads Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Emoji codes, icons and bare links are found after unescaping; a word joiner breaks them up.
    return re.sub(r"(\\[:@]|(?<=www)\\\.)", "\u2060\\1\u2060", escaped)


def kind_name(same: bool) -> str:
    return "Must-link" if same else "Cannot-link"


def describe(kind: str) -> str:
    return UNDOABLE.get(kind, "a change")
