"""What the edit log records."""

import base64
import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Any, Literal

import numpy as np

MAX_SERIALS, MAX_VALUE = 2**25, 2**20


class Kind(StrEnum):
    """What an edit was, to the person who made it."""

    PAIR = auto()
    ANSWER = auto()
    SKIP = auto()
    REMOVE = auto()
    FLIP = auto()
    CONFIRM = auto()
    NOTE = auto()
    AUDIT = auto()
    COLUMN = auto()
    IMPORT = auto()
    COUNT = auto()
    METHOD = auto()
    RECLUSTER = auto()
    NAME = auto()
    LABEL = auto()
    LABEL_COLUMN = auto()
    NONE_OF = auto()
    RULE_OUT = auto()
    DESCRIBE = auto()
    THEME = auto()
    REVIEW = auto()
    INSIDE = auto()
    SIGN_OFF = auto()
    LOCK = auto()
    UNLOCK = auto()
    GROUP = auto()
    APART = auto()
    ASIDE = auto()
    RESTORE = auto()
    MERGE = auto()
    SPLIT = auto()
    MOVE = auto()
    DATA = auto()
    UNDO = auto()
    REDO = auto()


ANSWERS = {Kind.PAIR, Kind.ANSWER, Kind.FLIP, Kind.CONFIRM, Kind.REMOVE}
ANSWERS |= {Kind.LABEL, Kind.NONE_OF, Kind.REVIEW, Kind.SIGN_OFF}
"""The edits that are about a few rows or one cluster, and ask for no fresh guesses elsewhere."""
ANSWERED, APPROVED, RECOUNTED = "answered", "approved", "recounted"
"""All that the engine has yet to respond to: answers, a bare sign-off, or a new count."""


# These add up to a `State`, and name rows by id. Undo leaves them out.


@dataclass(frozen=True)
class Link:
    """Add a must-link (`same`) or a cannot-link."""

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
class Amend:
    """Change what is not None about a pair, if it is there. It stays its author's."""

    a: str
    b: str
    same: bool
    confirmed: bool | None = None
    note: str | None = None
    overruled: bool | None = None


@dataclass(frozen=True)
class Unlink:
    """Remove the pair of this kind between two rows, or of both kinds."""

    a: str
    b: str
    same: bool | None = None


@dataclass(frozen=True)
class Skip:
    """The expert was not sure about this pair, or if `a` is `b` about this row."""

    a: str
    b: str


@dataclass(frozen=True)
class Name:
    """A name known only by some of its rows, as in format 1. With no ids, drop the name."""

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
    added: int = 0
    """The partition's `added` at the time. Only later splits and merges shift the number."""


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


@dataclass(frozen=True)
class Recluster:
    """The engine may rearrange its guesses, as it may after any pair or setting."""


@dataclass(frozen=True)
class ByHand:
    """The edit spells out all that happens: its pairs and settings do not call the engine."""


# These add up to a `Partition`, and name rows by serial number. Undo writes their opposites.


@dataclass(frozen=True, eq=False)
class Cells:
    """New values for some rows, in one of the partition's columns."""

    column: str
    serials: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Mark:
    """What people have said about a cluster as a whole."""

    cluster: int
    name: str = ""
    locked: bool = False
    locked_by: str = ""
    locked_at: str = ""
    quorum: int = 0
    """How many of its home rows the engine must leave in it: most of those that it first had."""
    description: str = ""
    theme: str = ""


@dataclass(frozen=True)
class Pin:
    """Who put some rows in a cluster, and how. Those rows hold its `code`."""

    code: int
    cluster: int
    source: str
    author: str
    created_at: str
    asked: bool = False
    """Whether the rows were put to that person, rather than chosen by them."""


@dataclass(frozen=True)
class Status:
    key: Literal["unsettled", "added", "claimed"]
    value: Any


PartitionChange = Cells | Mark | Pin | Status
PairChange = Link | Amend | Unlink | Skip
Change = (
    PairChange | Name | SetAside | Setting | Rekey | UseData | Recluster | ByHand | PartitionChange
)

STORED_AS: dict[type, str] = {
    Link: "link",
    Amend: "amend",
    Unlink: "unlink",
    Skip: "skip",
    Name: "name",
    SetAside: "set_aside",
    Setting: "setting",
    Rekey: "rekey",
    UseData: "use_data",
    Recluster: "recluster",
    ByHand: "by_hand",
    Cells: "cells",
    Mark: "mark",
    Pin: "pin",
    Status: "status",
}


@dataclass(frozen=True)
class Edit:
    """One step of undo: everything that a single command changed."""

    seq: int
    author: str
    created_at: str
    kind: str
    changes: tuple[Change, ...] = ()
    target: int | None = None
    """For an undo or a redo, the edit that it takes back or restores."""

    @property
    def calls_engine(self) -> bool:
        return ByHand() not in self.changes and any(
            isinstance(change, Link | Unlink | Setting | Recluster)
            or (isinstance(change, Amend) and change.note is None)
            for change in self.changes
        )

    def calling(self, unsettled: object) -> list[Status]:
        """Return what this edit leaves the engine to do, given what it had to do before."""
        wish: object = ANSWERED if self.kind in ANSWERS else True
        if self.kind == Kind.COUNT:
            wish = RECOUNTED
        elif self.kind == Kind.SIGN_OFF and not any(
            isinstance(c, Link | Pin) for c in self.changes
        ):
            wish = APPROVED
        if unsettled and unsettled != wish:
            wish = ANSWERED if {unsettled, wish} == {ANSWERED, APPROVED} else True
        return [Status("unsettled", wish)] * self.calls_engine


@dataclass(frozen=True)
class Result:
    """What the engine did to the partition."""

    number: int
    after: int
    """The edit that it follows in the log."""
    changes: tuple[Change, ...]


def to_json(changes: Sequence[Change]) -> str:
    def fields(change: Change) -> dict[str, Any]:
        if not isinstance(change, Cells):
            return vars(change)
        table = np.array([np.diff(change.serials, prepend=0), change.values], "<i4")
        packed = zlib.compress(table.tobytes(), 1)
        return {"column": change.column, "rows": base64.b64encode(packed).decode()}

    return json.dumps([{"op": STORED_AS[type(change)], **fields(change)} for change in changes])


def from_json(text: str) -> tuple[Change, ...]:
    readers: dict[str, Callable[..., Change]] = {name: cls for cls, name in STORED_AS.items()}
    readers["cells"] = _read_cells
    changes = tuple(readers[fields.pop("op")](**fields) for fields in json.loads(text))
    if not all(isinstance(row_id, str) for change in changes for row_id in ids_in(change)):
        raise TypeError("An id in the log is not text.")
    return changes


def ids_in(change: Change) -> Sequence[str]:
    if isinstance(change, PairChange):
        return change.a, change.b
    return change.ids if isinstance(change, Name | SetAside) else ()


def with_ids(change: Change, new_id: Callable[[str], str]) -> Change:
    if isinstance(change, PairChange):
        return replace(change, a=new_id(change.a), b=new_id(change.b))
    if isinstance(change, Name | SetAside):
        return replace(change, ids=[new_id(old) for old in change.ids])
    return change


def _read_cells(column: str, rows: str) -> Cells:
    """The file may come from elsewhere, and these numbers decide the sizes of arrays."""
    try:
        packed = zlib.decompressobj().decompress(base64.b64decode(rows), 8 * MAX_SERIALS)
    except zlib.error as error:
        raise ValueError("The partition cannot be unpacked.") from error
    steps, values = np.frombuffer(packed, "<i4").reshape(2, -1)
    serials = np.cumsum(steps, dtype=np.int64)
    if steps.min() < 0 or serials[-1] >= MAX_SERIALS or values.min() < -1:
        raise ValueError("The partition names rows or clusters that cannot exist.")
    if values.max() >= MAX_VALUE:
        raise ValueError("The partition names clusters that cannot exist.")
    return Cells(column, serials.astype(np.int32), values)
