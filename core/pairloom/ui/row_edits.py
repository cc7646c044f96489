"""What the Map and the Rows page both do to selected rows."""

from collections.abc import Collection

import numpy as np

from pairloom.errors import InputError
from pairloom.project import Commands
from pairloom.ui.inbox import UNKNOWN, Event
from pairloom.ui.text import counted


def edit_rows(do: Commands, event: Event, rows: np.ndarray) -> tuple[bool, str]:
    """Return whether anything changed, and the words for it."""
    now, many = do.project.clustering(), counted(len(rows), "row")
    match event:
        case {"type": "label", "value": str(typed)}:
            return label_rows(do, rows, typed)
        case {"type": "move", "value": str(cluster)}:
            return do.move(rows, int(cluster)), f"Put {many} in {now.name_of(int(cluster))}."
        case {"type": "aside"}:
            return do.set_aside(rows), f"Set {many} aside."
        case {"type": "restore"}:
            return do.put_back(rows), f"Put {counted(int(now.aside[rows].sum()), 'row')} back."
    raise InputError(UNKNOWN)


def label_rows(do: Commands, rows: np.ndarray, typed: str, asked: bool = False) -> tuple[bool, str]:
    """The browser's list of names may be a moment behind a colleague's new one."""
    names = do.project.clustering().names.values()
    name = as_known(typed.strip(), names)
    new = "" if name in names else ", a new name"
    return do.label(rows, name, asked), f"Labelled {counted(len(rows), 'row')} “{name}”{new}."


def as_known(typed: str, names: Collection[str]) -> str:
    """Return the name that differs from `typed` only in case or spacing, or else `typed`."""
    if typed in names:
        return typed
    return next((name for name in names if _bare(name) == _bare(typed)), typed)


def _bare(name: str) -> str:
    return "".join(name.replace("_", " ").casefold().split())
