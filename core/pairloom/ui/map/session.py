"""What the server remembers about one visitor's map. None of it is work that could be lost."""

import json
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from pairloom.project import Project, Snapshot
from pairloom.project.redrawing import RedrawnMap
from pairloom.project.simulation import Simulation
from pairloom.ui.inbox import Inbox
from pairloom.ui.map.focus import FOLLOW_CLUSTERS, Focus, rows_in
from pairloom.ui.map.hints import Hints
from pairloom.ui.map.interview import Interview
from pairloom.ui.memo import Memo
from pairloom.ui.text import counted

T = TypeVar("T")
PATIENCE_SECONDS = 5.0
REMEMBERED_SELECTIONS = 6
NO_ROWS = np.empty(0, np.int32)


@dataclass
class MapSession:
    LINK_KEYS = ("row", "a", "b", "cluster", "additions")

    project_id: str = ""
    inbox: Inbox = field(default_factory=Inbox)
    mail: dict[str, Any] = field(default_factory=dict)
    scene_key: str = ""
    """The last full mail less its events, and a hash of the scene that answered it."""
    snapshot: Snapshot | None = None
    moved: np.ndarray = field(default_factory=NO_ROWS.copy)
    selected: np.ndarray = field(default_factory=NO_ROWS.copy)
    shared_stamp: str = ""
    status: str = ""
    trouble: bool = False
    news: str = ""
    """What was last done, until its clusters are shown."""
    busy: bool = False
    failed: bool = False
    interview: Interview = field(default_factory=Interview)
    hints: Hints = field(default_factory=Hints)
    jump: dict[str, Any] | None = None
    followed: str = ""
    """The last link to another page that was taken."""
    simulation: Simulation | None = None
    simulated_map: RedrawnMap = field(default_factory=RedrawnMap)
    _memos: dict[str, Memo[Any]] = field(default_factory=dict)
    _selections: dict[str, np.ndarray] = field(default_factory=dict)

    def memo(self, name: str, key: object, make: Callable[[], T]) -> T:
        """Return the last value made under this name, unless its key has changed."""
        return self._memos.setdefault(name, Memo()).get(key, make)

    def rows_in(
        self, project: Project, focus: Focus | None, shown: Snapshot | None = None
    ) -> np.ndarray:
        """A lasso or a search keeps the rows that it first had, however the clusters change."""
        if focus and focus.get("kind") in FOLLOW_CLUSTERS:
            return rows_in(project, focus, shown)
        rows = self._selections.pop(_selection_key(project, focus), None)
        if rows is None:
            last = self.snapshot
            rows = rows_in(project, focus, last if last and last.source is project.source else None)
        return self._keep_selection(project, focus, rows)

    def show_selection(self, project: Project, rows: np.ndarray, stamp: str) -> None:
        """Take over the rows that were selected on another page."""
        focus = {"kind": "shared", "stamp": stamp} if len(rows) else None
        self._keep_selection(project, focus, rows)
        self.shared_stamp, self.jump = stamp, {"uid": uuid.uuid4().hex, "focus": focus, "rows": []}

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
        if before is None or before.ids is not snapshot.ids:
            self.moved = NO_ROWS
            self.interview.move_on()
        elif not before.is_same_work(snapshot):  # else only the engine's view is new
            self.moved = np.flatnonzero(before.labels != snapshot.labels).astype(np.int32)
            moved = counted(len(self.moved), "row") if len(self.moved) else "No rows"
            count = len(snapshot.sizes)
            now = f" Now {counted(count, 'cluster')}." if count != len(before.sizes) else ""
            if len(snapshot.conflicts) > len(before.conflicts):
                now += " A pair is waiting: it contradicts earlier ones."
            self.say(f"{news} {moved} moved.{now}")
            if own:
                self.interview.move_on()
            else:
                self.interview.sit_through(before, snapshot)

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

    def _keep_selection(
        self, project: Project, focus: Focus | None, rows: np.ndarray
    ) -> np.ndarray:
        self._selections[_selection_key(project, focus)] = rows
        self._selections = dict([*self._selections.items()][-REMEMBERED_SELECTIONS:])
        return rows


def _selection_key(project: Project, focus: Focus | None) -> str:
    return json.dumps([project.source.version, focus], sort_keys=True)
