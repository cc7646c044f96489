"""The edit log in memory: which edits stand, and what each author can undo or redo."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pairloom.project.changes import DATA, REDO, UNDO, Edit, Rekey, with_ids
from pairloom.project.state import State


class Log:
    def __init__(self, start: State) -> None:
        self.state = self._start = start
        self.revision = 0
        """The number of the last edit read."""
        self.last_author = ""
        self.data_revision = 0
        """The number of the last edit that replaced the data or the features."""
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

    def next_undo(self, author: str) -> Edit | None:
        return self._last(self._can_undo[author])

    def next_redo(self, author: str) -> Edit | None:
        return self._last(self._can_redo[author])

    def _last(self, stack: list[int]) -> Edit | None:
        return self.edits[stack[-1]] if stack else None

    def _record(self, edit: Edit) -> None:
        can_undo, can_redo = self._can_undo[edit.author], self._can_redo[edit.author]
        if edit.target is not None:
            source, destination = (
                (can_undo, can_redo) if edit.kind == UNDO else (can_redo, can_undo)
            )
            if edit.target in source:
                source.remove(edit.target)
                destination.append(edit.target)
                self._undone ^= {edit.target}
        elif edit.kind == DATA:
            self.data_revision = edit.seq
            for change in edit.changes:
                if isinstance(change, Rekey):
                    self._rekey(change.new_ids)
        else:
            self.edits[edit.seq] = edit
            can_undo.append(edit.seq)
            can_redo.clear()

    def _rekey(self, new_ids: dict[str, str]) -> None:
        for seq, edit in self.edits.items():
            changes = (with_ids(each, lambda old: new_ids.get(old, old)) for each in edit.changes)
            self.edits[seq] = replace(edit, changes=tuple(changes))
