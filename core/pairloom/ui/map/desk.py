"""What the server remembers about one visitor's map. None of it is work that could be lost."""

import uuid
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from pairloom.project import Project, Snapshot
from pairloom.project.simulation import Simulation
from pairloom.ui.text import counted

T = TypeVar("T")
PATIENCE_SECONDS = 5.0


@dataclass
class Desk:
    LINK_KEYS = ("row", "a", "b", "cluster", "additions")

    project_id: str = ""
    handled: list[str] = field(default_factory=list)
    """The events of the last mail that were dealt with, whether saved or refused."""
    snapshot: Snapshot | None = None
    moved: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    status: str = ""
    trouble: bool = False
    news: str = ""
    """What was last done, until its clusters are shown."""
    busy: bool = False
    failed: bool = False
    question: tuple[int, int] | None = None
    jump: dict[str, Any] | None = None
    simulation: Simulation | None = None
    _memos: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def memo(self, name: str, key: Hashable, make: Callable[[], T]) -> T:
        """Return the last value made under this name, unless its key has changed."""
        if name not in self._memos or self._memos[name][0] != key:
            self._memos[name] = key, make()
        return self._memos[name][1]

    def clusters_in_time(self, project: Project) -> Snapshot | None:
        """Wait for the engine, but not for long: the next mail may hold an undo."""
        try:
            self.failed = False
            return project.prepare_within(PATIENCE_SECONDS / (5 if self.busy else 1), eager=True)
        except Exception:  # `frame` tries again, and reports it
            self.failed = True
            return None

    def say(self, words: str, trouble: bool = False) -> None:
        self.status, self.trouble = words, trouble

    def turn_to(self, snapshot: Snapshot, news: str, own: bool) -> None:
        """Move on to a new clustering, and say what changed."""
        before, self.snapshot = self.snapshot, snapshot
        comparable = before is not None and before.ids is snapshot.ids
        if before and comparable and before.partition is snapshot.partition:
            self.question = self.question or snapshot.question  # only the engine's view is new
            return
        self.moved = self.moved[:0]
        if before and comparable:
            self.moved = np.flatnonzero(before.labels != snapshot.labels).astype(np.int32)
            moved = counted(len(self.moved), "row") if len(self.moved) else "No rows"
            count = len(snapshot.sizes)
            now = f" Now {counted(count, 'cluster')}." if count != len(before.sizes) else ""
            if len(snapshot.conflicts) > len(before.conflicts):
                now += " A pair is waiting: it contradicts earlier ones."
            self.say(f"{news} {moved} moved.{now}")
        # Someone else's edit must not swap the question that this visitor is reading.
        if own or not comparable or not self._still_open(snapshot):
            self.question = snapshot.question

    def jump_to(self, snapshot: Snapshot, query: Mapping[str, str]) -> None:
        """Show what a link from another page names: a row, a pair or a cluster."""
        rows = snapshot.rows_of([query[key] for key in ("row", "a", "b") if key in query]).tolist()
        focus: dict[str, Any]
        if len(rows) == 1 and rows[0] >= 0:
            focus = {"kind": "row", "row": rows[0]}
        elif len(rows) == 2 and min(rows) >= 0:
            focus = {"kind": "pair", "a": rows[0], "b": rows[1]}
        elif query[kind := next(iter(query))] in map(str, snapshot.clusters) and not rows:
            focus = {"kind": kind, "cluster": int(query[kind])}
        else:
            return
        self.jump = {"uid": uuid.uuid4().hex, "focus": focus, "rows": rows}

    def _still_open(self, snapshot: Snapshot) -> bool:
        if self.question is None or not snapshot.can_ask(*self.question):
            return False
        return not snapshot.pair_set.implied([self.question])[0]
