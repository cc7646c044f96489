"""What the edit log records. Rows are named by id, never by position."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Link:
    """Add a must-link (`same`) or a cannot-link. Repeating one can confirm it or set its note."""

    a: str
    b: str
    same: bool
    confirmed: bool = True
    source: str = "map"
    note: str | None = None
    author: str | None = None
    """With `created_at`, for imported pairs; otherwise those of the edit."""
    created_at: str | None = None


@dataclass(frozen=True)
class Unlink:
    """Remove the pair of this kind between two rows, or of both kinds."""

    a: str
    b: str
    same: bool | None = None


@dataclass(frozen=True)
class Skip:
    """The expert was not sure about this pair; do not ask again."""

    a: str
    b: str


@dataclass(frozen=True)
class Name:
    """Name whichever cluster holds most of `ids`. With no ids, drop the name."""

    name: str
    ids: Sequence[str] = ()


@dataclass(frozen=True)
class SetAside:
    """Take rows out of the clustering, or put them back."""

    ids: Sequence[str]
    aside: bool = True


@dataclass(frozen=True)
class Setting:
    key: Literal["n_clusters", "method"]
    value: int | str


@dataclass(frozen=True)
class Rekey:
    """The ids changed: in all earlier edits, read each old id as its new one."""

    new_ids: dict[str, str]


@dataclass(frozen=True)
class UseData:
    """Turn to this version of the data."""

    version: int
    absent: dict[str, tuple[int, str]]
    """For each id in the log that it has no row for: the version that knew the id, and as what."""


Change = Link | Unlink | Skip | Name | SetAside | Setting | Rekey | UseData

STORED_AS: dict[type, str] = {
    Link: "link",
    Unlink: "unlink",
    Skip: "skip",
    Name: "name",
    SetAside: "set_aside",
    Setting: "setting",
    Rekey: "rekey",
    UseData: "use_data",
}
UNDO, REDO, DATA = "undo", "redo", "data"


@dataclass(frozen=True)
class Edit:
    """One step of undo: everything that a single gesture changed."""

    seq: int
    author: str
    created_at: str
    kind: str
    changes: tuple[Change, ...] = ()
    target: int | None = None
    """For an undo or a redo, the edit that it takes back or restores."""


def to_json(changes: Sequence[Change]) -> str:
    return json.dumps([{"op": STORED_AS[type(change)], **vars(change)} for change in changes])


def from_json(text: str) -> tuple[Change, ...]:
    classes = {name: cls for cls, name in STORED_AS.items()}
    changes = tuple(classes[fields.pop("op")](**fields) for fields in json.loads(text))
    if not all(isinstance(row_id, str) for change in changes for row_id in ids_in(change)):
        raise TypeError("An id in the log is not text.")
    return changes


def ids_in(change: Change) -> Sequence[str]:
    if isinstance(change, Link | Unlink | Skip):
        return change.a, change.b
    return change.ids if isinstance(change, Name | SetAside) else ()


def with_ids(change: Change, new_id: Callable[[str], str]) -> Change:
    if isinstance(change, Link | Unlink | Skip):
        return replace(change, a=new_id(change.a), b=new_id(change.b))
    if isinstance(change, Name | SetAside):
        return replace(change, ids=[new_id(old) for old in change.ids])
    return change
