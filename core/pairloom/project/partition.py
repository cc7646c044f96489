"""The stored clusters: where each row is, and what holds it there."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from pairloom.project.changes import Cells, Change, Mark, PartitionChange, Pin, Status

NONE = -1
OLD, NEW, NOVEL = range(3)
COLUMNS = {
    "cluster": np.int32(NONE),  # a row that is set aside, or absent, keeps its own
    "home": np.int32(NONE),  # the cluster that it was in when a person named or shaped that
    "anchor": np.int8(0),  # whether it stands for its home before the engine
    "pin": np.int32(NONE),  # the `Pin` by which a person put it where it is
    "due": np.int8(1),  # whether the engine has yet to place it
    "arrival": np.int8(OLD),  # NEW or NOVEL if it came with the latest data
}
"""Each column, with the value of a row that nothing has been said about."""


class Partition:
    """Columns by serial number. Shared once built, so change only a `copy`."""

    def __init__(self) -> None:
        self.columns = {name: np.full(0, default) for name, default in COLUMNS.items()}
        self.marks: dict[int, Mark] = {}
        self.pins: dict[int, Pin] = {}
        self.status: dict[Any, Any] = {
            "unsettled": False,  # what the engine has yet to respond to; see `Edit.calling`
            "added": 0,  # clusters made by hand, less those removed by hand
            "claimed": {},  # each `Name` that has found its cluster, with its edit
        }

    def __len__(self) -> int:
        return len(self.columns["cluster"])

    def copy(self, size: int = 0) -> Self:
        """Return a copy with room for at least `size` rows."""
        other, size = type(self)(), max(size, len(self))
        other.columns = {name: self._padded(name, size).copy() for name in COLUMNS}
        other.marks, other.pins, other.status = {**self.marks}, {**self.pins}, {**self.status}
        return other

    def read(self, column: str, serials: np.ndarray) -> np.ndarray:
        return self._padded(column, int(serials.max(initial=-1)) + 1)[serials]

    def mark(self, cluster: int) -> Mark:
        return self.marks.get(cluster) or Mark(cluster)

    def numbers(self) -> set[int]:
        """Return every cluster number that anything refers to."""
        held = (np.bincount(self.columns[name] + 1)[1:] for name in ("cluster", "home"))
        return {*self.marks, *(number for each in held for number in np.flatnonzero(each).tolist())}

    def apply(self, changes: Iterable[Change]) -> list[PartitionChange]:
        """Make those of the changes that concern a partition. Return what would take them back."""
        opposites: list[PartitionChange] = []
        for change in changes:
            match change:
                case Cells(column, serials, values):
                    size = int(serials[-1]) + 1
                    self.columns = {name: self._padded(name, size) for name in COLUMNS}
                    opposites.append(Cells(column, serials, self.columns[column][serials]))
                    self.columns[column][serials] = values
                case Mark(cluster):
                    opposites.append(self.marks.pop(cluster, Mark(cluster)))
                    if change != Mark(cluster):
                        self.marks[cluster] = change
                case Pin(code):
                    self.pins[code] = change
                case Status(key, value):
                    opposites.append(Status(key, self.status[key]))
                    self.status[key] = value
        return opposites[::-1]

    def changes_to(self, other: Self) -> list[Change]:
        """Return only what differs, so that the log grows with the rows that changed."""
        size = max(len(self), len(other))
        changes: list[Change] = [pin for code, pin in other.pins.items() if code not in self.pins]
        for name in COLUMNS:
            wanted = other._padded(name, size)
            if len(serials := np.flatnonzero(self._padded(name, size) != wanted)):
                changes.append(Cells(name, serials.astype(np.int32), wanted[serials]))
        marked = sorted({*self.marks, *other.marks})
        changes += [other.mark(each) for each in marked if other.mark(each) != self.mark(each)]
        return changes + [Status(k, v) for k, v in other.status.items() if v != self.status[k]]

    def _padded(self, column: str, size: int) -> np.ndarray:
        cells = self.columns[column]
        lacking = size - len(cells)
        return np.append(cells, np.full(lacking, COLUMNS[column])) if lacking > 0 else cells
