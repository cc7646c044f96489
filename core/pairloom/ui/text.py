"""Words for the screen."""

import re

from pairloom.data.wording import counted
from pairloom.project import Kind

__all__ = ["counted", "describe", "for_browser", "kind_name", "plain"]

UNDOABLE: dict[str, str] = {
    Kind.PAIR: "a pair",
    Kind.ANSWER: "an answer",
    Kind.SKIP: "“not sure”",
    Kind.REMOVE: "removing a pair",
    Kind.COUNT: "the number of clusters",
    Kind.METHOD: "the choice of method",
    Kind.NAME: "a name",
    Kind.RECLUSTER: "re-clustering",
    Kind.LABEL: "a label",
    Kind.LABEL_COLUMN: "labels from a column",
    Kind.NONE_OF: "“none of these”",
    Kind.RULE_OUT: "moving rows out",
    Kind.DESCRIBE: "a description",
    Kind.THEME: "a change of themes",
    Kind.REVIEW: "corrections to a cluster",
    Kind.INSIDE: "the work inside a cluster",
    Kind.SIGN_OFF: "a sign-off",
    Kind.LOCK: "a sign-off",
    Kind.UNLOCK: "reopening a cluster",
    Kind.GROUP: "a group",
    Kind.APART: "keeping rows apart",
    Kind.ASIDE: "setting rows aside",
    Kind.RESTORE: "putting rows back",
    Kind.MERGE: "a merge",
    Kind.SPLIT: "a split",
    Kind.MOVE: "a move",
    Kind.FLIP: "a flip",
    Kind.CONFIRM: "a confirmation",
    Kind.NOTE: "a note",
    Kind.AUDIT: "keeping the check's answers",
    Kind.COLUMN: "pairs from a column",
    Kind.IMPORT: "an import",
    Kind.DATA: "a change to the data",
}


def plain(text: object) -> str:
    """Escape a user's text for anywhere that Streamlit reads Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Emoji codes, icons and bare links are found after unescaping; a word joiner breaks them up.
    return re.sub(r"(\\[:@]|(?<=www)\\\.)", "\u2060\\1\u2060", escaped)


def for_browser(message: object) -> str:
    """Leave out the command line's options, which a reader's notes and errors also give."""
    return re.sub(r" \(--[a-z-]+( \w+)?\)|, or with --.*? on the command line", "", str(message))


def kind_name(same: bool) -> str:
    return "Must-link" if same else "Cannot-link"


def describe(kind: str) -> str:
    return UNDOABLE.get(kind, "a change")
