"""Which cluster is under review, and what the expert's events do to it."""

from collections.abc import Mapping

import numpy as np

from pairloom.errors import InputError
from pairloom.insight.review_order import least_sure_first, review_order
from pairloom.insight.suggested_names import suggested_names
from pairloom.project import Commands, Project, Snapshot
from pairloom.project.reviewing import Corrections
from pairloom.ui.inbox import UNKNOWN, Event
from pairloom.ui.markup import Html
from pairloom.ui.memo import Memo
from pairloom.ui.review_page import members, outline
from pairloom.ui.row_edits import as_known
from pairloom.ui.sheet.controls import name_list, page_of, pager
from pairloom.ui.sheet.exchange import Drawing, View
from pairloom.ui.text import counted


class ReviewPage:
    LINK_KEYS: tuple[str, ...] = ("cluster",)

    def __init__(self) -> None:
        self._drawing: Memo[Drawing] = Memo()
        self._first_order: Memo[np.ndarray] = Memo()
        self._locked: list[int] = []

    def linked_view(self, query: Mapping[str, str]) -> View:
        return {"cluster": int(query["cluster"])} if query["cluster"].isdecimal() else {}

    def apply(self, do: Commands, event: Event) -> str:
        match event:
            case {"type": "review", "cluster": int(cluster), "name": str(name), "lock": bool(lock)}:
                names = do.project.clustering().names.values()
                moves = {
                    row: as_known(to, names) if isinstance(to, str) else to
                    for row, to in event["moves"]
                }
                corrections = Corrections(event["strangers"], moves)
                do.review(cluster, corrections, name, lock)
                count = counted(len(corrections.rows), "correction")
                if lock:
                    return f"Signed off “{name}”" + (f" with {count}." if corrections.rows else ".")
                return f"Saved {count}." if corrections.rows else "Name saved."
            case {"type": "split", "cluster": int(cluster)}:
                do.split(cluster)
                return "Cluster split. The other half is in the list."
            case {"type": "unlock", "cluster": int(cluster)}:
                do.unlock(cluster)
                return "Cluster reopened."
        raise InputError(UNKNOWN)

    def draw(self, project: Project, snapshot: Snapshot, view: View) -> Drawing:
        return self._drawing.get((snapshot, view), lambda: self._draw(project, snapshot, view))

    def _draw(self, project: Project, snapshot: Snapshot, view: View) -> Drawing:
        later = view.get("later", [])
        waiting, suggested = review_order(snapshot, later), suggested_names(snapshot)
        cluster = self._choose(snapshot, view, waiting)
        self._locked = snapshot.locked
        parts = {
            "page": outline.layout(),
            "progress": outline.progress(snapshot),
            "queue": outline.queue(snapshot, suggested, waiting, cluster),
            "names": name_list(snapshot.names.values()),
            "faces": members.faces(project, snapshot),
        } | dict.fromkeys(["about", "tools", "rows", "pager", "additions"], Html())
        settled = {**view, "cluster": cluster, "onward": False, "back": False}
        if cluster is None:
            return Drawing(parts | {"rows": outline.finished(snapshot)}, settled, {"cluster": None})

        rows = self._steady_order(snapshot, cluster, view.get("round"))
        wanted = view.get("page", 0) if cluster == view.get("cluster") else 0
        settled["page"], shown = page_of(len(rows), wanted)
        parts |= {
            "about": outline.about(project, snapshot, cluster),
            "tools": outline.tools(snapshot, cluster),
            "rows": members.listing(project, snapshot, suggested, cluster, rows[shown]),
            "pager": pager(len(rows), wanted),
            "additions": members.additions(project, snapshot, suggested, cluster),
        }
        facts = {
            "cluster": cluster,
            "name": snapshot.names.get(cluster, ""),
            "suggestion": suggested.get(cluster, ""),
            "locked": cluster in snapshot.locked,
            "list": [cluster, settled["page"], view.get("round")],
        }
        return Drawing(parts, settled, facts)

    def _choose(self, snapshot: Snapshot, view: View, waiting: list[int]) -> int | None:
        """Go `onward` only if the sign-off was taken, and `back` to one that an undo reopened."""
        cluster = view.get("cluster")
        reopened = [each for each in self._locked if each in waiting]
        if view.get("back") and reopened:
            return reopened[0]
        if cluster in snapshot.sizes and not (view.get("onward") and cluster in snapshot.locked):
            return cluster
        return next(iter(waiting), None)

    def _steady_order(self, snapshot: Snapshot, cluster: int, round_: object) -> np.ndarray:
        """The visitor's own edit starts a new round. A colleague's must not shuffle the rows."""
        rows = least_sure_first(snapshot, cluster)
        first = self._first_order.get((snapshot.source, cluster, round_), lambda: rows)
        return np.concatenate([first[np.isin(first, rows)], rows[~np.isin(rows, first)]])
