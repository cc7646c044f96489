"""The edit log in memory: which edits stand, and what each author can undo or redo."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pairloom.project.changes import DATA, REDO, UNDO, Edit, Rekey, UseData, ids_in, with_ids
from pairloom.project.state import State

FIRST_DATA = UseData(1, {})


class Log:
    def __init__(self, start: State) -> None:
        self.state = self._start = start
        self.revision = 0
        """The number of the last edit read."""
        self.last_author = ""
        self.data = FIRST_DATA
        """The version of the data in use. The ids in `edits` are those that it gives."""
        self.edits: dict[int, Edit] = {}
        """All but the undos and redos, oldest first."""
        self._undone: set[int] = set()
        self._can_undo: dict[str, list[int]] = defaultdict(list)
        self._can_redo: dict[str, list[int]] = defaultdict(list)

    def extend(self, edits: Sequence[Edit]) -> None:
        for edit in edits:
            self._record(edit)
            self.revision, self.last_author = edit.seq, edit.author
        if any(edit.kind in (UNDO, REDO, DATA) for edit in edits):
            self.state = self._start.after(self.standing())
        elif edits:
            self.state = self.state.after(edits)

    def standing(self) -> list[Edit]:
        return [edit for seq, edit in self.edits.items() if seq not in self._undone]

    def used_ids(self) -> list[str]:
        """Return every id that an edit names, undone or not."""
        changes = (change for edit in self.edits.values() for change in edit.changes)
        return list(dict.fromkeys(row_id for change in changes for row_id in ids_in(change)))

    def version_after(self, toggled: Edit) -> int:
        """Return the version of the data that undoing or redoing this edit leads to."""
        undone = self._undone ^ {toggled.seq}
        standing = (edit for seq, edit in reversed(self.edits.items()) if seq not in undone)
        return next(filter(None, map(_data_of, standing)), FIRST_DATA).version

    def next_undo(self, author: str) -> Edit | None:
        return self._last(self._can_undo[author])

    def next_redo(self, author: str) -> Edit | None:
        return self._last(self._can_redo[author])

    def _last(self, stack: list[int]) -> Edit | None:
        return self.edits[stack[-1]] if stack else None

    def _record(self, edit: Edit) -> None:
        if edit.kind in (UNDO, REDO, DATA):
            self.data = _data_of(edit) or self.data
            for change in edit.changes:
                if isinstance(change, Rekey):
                    self._rekey(change.new_ids)
        can_undo, can_redo = self._can_undo[edit.author], self._can_redo[edit.author]
        if edit.target is not None:
            source, destination = (
                (can_undo, can_redo) if edit.kind == UNDO else (can_redo, can_undo)
            )
            if edit.target in source:
                source.remove(edit.target)
                destination.append(edit.target)
                self._undone ^= {edit.target}
        elif edit.kind != DATA or _data_of(edit):  # format 1 kept no data to go back to
            self.edits[edit.seq] = edit
            can_undo.append(edit.seq)
            can_redo.clear()

    def _rekey(self, new_ids: dict[str, str]) -> None:
        for seq, edit in self.edits.items():
            changes = (with_ids(each, lambda old: new_ids.get(old, old)) for each in edit.changes)
            self.edits[seq] = replace(edit, changes=tuple(changes))


def _data_of(edit: Edit) -> UseData | None:
    first = edit.changes[0] if edit.changes else None
    return first if isinstance(first, UseData) else None
