"""The log in memory: which edits stand, what each author can undo, and the partition they give."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from operator import is_

import numpy as np

from pairloom.project.changes import (
    Cells,
    Change,
    Edit,
    Kind,
    Mark,
    PairChange,
    PartitionChange,
    Rekey,
    Result,
    UseData,
    ids_in,
    with_ids,
)
from pairloom.project.partition import NONE, Partition
from pairloom.project.state import State

FIRST_DATA = UseData(1, {})
REWRITING = (Kind.UNDO, Kind.REDO, Kind.DATA)
BULK_CHANGES = 1000


class Log:
    def __init__(self, start: State) -> None:
        self.state = self._start = start
        self.partition = Partition()
        self.revision = self.n_results = 0
        """The numbers of the last edit and the last result read."""
        self.last_author = ""
        self.data = FIRST_DATA
        """The version of the data in use. The ids in `edits` are those that it gives."""
        self.edits: dict[int, Edit] = {}
        """All but the undos and redos, oldest first."""
        self.touched: dict[int, set[int]] = {}
        """The clusters that each edit changed by hand."""
        self.arranged_at = 0
        """The `position` after the last entry that did more than change pairs."""
        self._checkpoint: tuple[list[Edit], State] = [], start
        """The edits up to the latest bulk one and their state, which an undo need not replay."""
        self._undone: set[int] = set()
        self._can_undo: dict[str, list[int]] = defaultdict(list)
        self._can_redo: dict[str, list[int]] = defaultdict(list)
        self._opposites: list[list[PartitionChange]] = []
        self._position_of: dict[int, int] = {}
        self._standing = 0
        """A bit for each edit that stands."""
        self._last_seen: dict[int, int] = {}
        """The last position at which each such set of edits stood."""

    @property
    def position(self) -> int:
        """The number of edits and results read."""
        return len(self._opposites)

    def extend(self, entries: Sequence[Edit | Result]) -> None:
        if not entries:
            return
        self.partition = self.partition.copy()
        for entry in entries:
            if isinstance(entry, Edit):
                self._record(entry)
            else:
                self._opposites.append(self.partition.apply(entry.changes))
                self.n_results, self.arranged_at = entry.number, self.position
        edits = [entry for entry in entries if isinstance(entry, Edit)]
        if any(edit.kind in REWRITING or _is_bulk(edit) for edit in edits):
            self.state = self._replayed(self.standing())
        elif edits:
            self.state = self.state.after(edits)

    def standing(self, toggled: Edit | None = None) -> list[Edit]:
        """Return the edits that stand, or that would once `toggled` is undone or redone."""
        undone = self._undone ^ {toggled.seq} if toggled else self._undone
        return [edit for seq, edit in self.edits.items() if seq not in undone]

    def state_after(self, toggled: Edit) -> State:
        return self._replayed(self.standing(toggled))

    def version_after(self, toggled: Edit) -> int:
        return next(filter(None, map(_data_of, self.standing(toggled)[::-1])), FIRST_DATA).version

    def partition_after(self, toggled: Edit) -> Partition | None:
        """Return the partition as it last was under those same edits, if they ever stood."""
        position = self._last_seen.get(self._standing ^ (1 << self._position_of[toggled.seq]))
        if position is None:
            return None
        partition = self._partition_at(position)
        if (partition.columns["cluster"] == NONE).all():  # as in format 1: carry the numbers on
            partition.columns["cluster"] = self.partition.columns["cluster"].copy()
            partition.status["unsettled"] = True
        return partition

    def partitions_around(self, edit: Edit) -> tuple[Partition, Partition]:
        """Return the partition just before an edit, and just after it."""
        position = self._position_of[edit.seq]
        return self._partition_at(position), self._partition_at(position + 1)

    def reserved(self, author: str | None = None) -> set[int]:
        """Return the cluster numbers that an undo or a redo could need, after this author edits."""
        redoable = {
            seq for name, stack in self._can_redo.items() if name != author for seq in stack
        }
        lapsed = self._undone - redoable
        return set().union(*(each for seq, each in self.touched.items() if seq not in lapsed))

    def used_ids(self) -> list[str]:
        """Return every id that an edit names, undone or not."""
        changes = (change for edit in self.edits.values() for change in edit.changes)
        return list(dict.fromkeys(row_id for change in changes for row_id in ids_in(change)))

    def next_undo(self, author: str) -> Edit | None:
        return self._last(self._can_undo[author])

    def next_redo(self, author: str) -> Edit | None:
        return self._last(self._can_redo[author])

    def _replayed(self, edits: list[Edit]) -> State:
        done, state = self._checkpoint
        if len(done) > len(edits) or not all(map(is_, done, edits)):
            done, state = [], self._start
        end = max((count for count, edit in enumerate(edits, 1) if _is_bulk(edit)), default=0)
        if end > len(done):
            done, state = self._checkpoint = edits[:end], state.after(edits[len(done) : end])
        return state.after(edits[len(done) :])

    def _last(self, stack: list[int]) -> Edit | None:
        return self.edits[stack[-1]] if stack else None

    def _partition_at(self, position: int) -> Partition:
        partition = self.partition.copy()
        for opposites in reversed(self._opposites[position:]):
            partition.apply(opposites)
        return partition

    def _record(self, edit: Edit) -> None:
        self.revision, self.last_author = edit.seq, edit.author
        self._last_seen[self._standing] = position = self.position
        calling = edit.calling(self.partition.status["unsettled"])
        self._opposites.append(opposites := self.partition.apply([*edit.changes, *calling]))
        if edit.kind in REWRITING or not all(isinstance(c, PairChange) for c in edit.changes):
            self.arranged_at = self.position
        if edit.kind in REWRITING:
            self.data = _data_of(edit) or self.data
            for change in edit.changes:
                if isinstance(change, Rekey):
                    self._rekey(change.new_ids)
        can_undo, can_redo = self._can_undo[edit.author], self._can_redo[edit.author]
        if edit.target is not None:
            source, destination = (
                (can_undo, can_redo) if edit.kind == Kind.UNDO else (can_redo, can_undo)
            )
            if edit.target in source:
                source.remove(edit.target)
                destination.append(edit.target)
                self._undone ^= {edit.target}
                self._standing ^= 1 << self._position_of[edit.target]
        elif edit.kind != Kind.DATA or _data_of(edit):  # format 1 kept no data to go back to
            self.edits[edit.seq], self._position_of[edit.seq] = edit, position
            self._standing |= 1 << position
            if edit.kind != Kind.DATA and (touched := _clusters_in([*edit.changes, *opposites])):
                self.touched[edit.seq] = touched
            can_undo.append(edit.seq)
            can_redo.clear()

    def _rekey(self, new_ids: dict[str, str]) -> None:
        for seq, edit in self.edits.items():
            changes = (with_ids(each, lambda old: new_ids.get(old, old)) for each in edit.changes)
            self.edits[seq] = replace(edit, changes=tuple(changes))


def _is_bulk(edit: Edit) -> bool:
    return len(edit.changes) >= BULK_CHANGES


def _data_of(edit: Edit) -> UseData | None:
    first = edit.changes[0] if edit.changes else None
    return first if isinstance(first, UseData) else None


def _clusters_in(changes: Sequence[Change]) -> set[int]:
    found = {change.cluster for change in changes if isinstance(change, Mark)}
    for change in changes:
        if isinstance(change, Cells) and change.column in ("cluster", "home"):
            found.update(np.unique(change.values).tolist())
    return found - {NONE}
