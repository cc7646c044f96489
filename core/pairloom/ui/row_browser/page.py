"""What the Rows page shows, and what its events do."""

from collections.abc import Mapping

import numpy as np

from pairloom.insight.row_query import CLUSTER, STATE, Matches
from pairloom.numeric.sampling import thinned
from pairloom.project import Commands, Project, Snapshot
from pairloom.ui.inbox import Event
from pairloom.ui.markup import Html
from pairloom.ui.memo import Memo
from pairloom.ui.row_browser import facets, outline
from pairloom.ui.row_browser.listing import listing
from pairloom.ui.row_browser.view import EXAMPLES, query_of
from pairloom.ui.row_edits import edit_rows
from pairloom.ui.shared_selection import Selection, select, selection
from pairloom.ui.sheet.controls import name_list, page_of, pager
from pairloom.ui.sheet.exchange import Drawing, View

LISTED_SELECTION = 2000  # up to here the browser holds the rows, and its clicks outlive a restart


class RowsPage:
    LINK_KEYS: tuple[str, ...] = ("selected", "cluster")

    def __init__(self) -> None:
        self._layout: Memo[Html] = Memo()
        self._selected: Selection | None = None
        """The rows that the filter "Selected" shows."""
        self._own_stamp = ""
        self._matches: Memo[Matches] = Memo()
        self._parts: Memo[dict[str, Html]] = Memo()
        self._facets: Memo[Html] = Memo()

    def linked_view(self, query: Mapping[str, str]) -> View:
        self._selected = None
        if "cluster" in query:
            return {f"values:{CLUSTER}": [query["cluster"]]}
        return {f"values:{STATE}": ["Selected"]}

    def apply(self, do: Commands, event: Event) -> str:
        project = do.project
        chosen, news = selection(project).rows, ""
        match event:
            case {"type": "select", "rows": list(rows), "on": bool(on)}:
                named = np.array([row for row in rows if 0 <= row < len(project.ids)], dtype=int)
                chosen = (np.union1d if on else np.setdiff1d)(chosen, named)
            case {"type": "select-all", "view": dict(view)}:
                chosen = self._match(project, project.latest_snapshot(), view).rows
            case {"type": "select-none"}:
                chosen = chosen[:0]
            case {"type": "label-from", "value": str(column)}:
                changed = do.label_from(column)
                news = f"Took “{column}” as labels." if changed else "Those rows are all placed."
            case _:
                _, news = edit_rows(do, event, np.array(event.get("rows") or chosen, dtype=int))
                chosen = chosen[:0]
        self._own_stamp = select(project, chosen).stamp
        return news

    def draw(self, project: Project, snapshot: Snapshot, view: View) -> Drawing:
        query, matches = query_of(project, view), self._match(project, snapshot, view)
        page, shown = page_of(len(matches.rows), view.get("page", 0))
        rows, chosen = matches.rows[shown], selection(project).rows

        def parts() -> dict[str, Html]:
            return {
                "page": self._layout.get(snapshot.source, lambda: outline.layout(project)),
                "summary": outline.summary(project, query, len(matches.rows), view),
                "rows": listing(project, snapshot, rows, view),
                "pager": pager(len(matches.rows), page),
                "names": name_list(snapshot.names.values()),
                "clusters": outline.cluster_options(snapshot),
            }

        def filters() -> Html:
            return facets.facets(project, matches, view, len(chosen))

        listed = len(chosen) <= LISTED_SELECTION
        facts = {
            "selected": (chosen if listed else rows[np.isin(rows, chosen)]).tolist(),
            "count": len(chosen),
            "matching": len(matches.rows),
            "examples": thinned(chosen, EXAMPLES).tolist(),
            "aside": bool(snapshot.aside[chosen].any()),
            "list": [repr(query), page],
        }
        drawn = self._parts.get((matches, view), parts)
        sidebar = self._facets.get((matches, view.get("filtered"), len(chosen)), filters)
        return Drawing(drawn | {"facets": sidebar}, {**view, "page": page}, facts)

    def _match(self, project: Project, snapshot: Snapshot, view: View) -> Matches:
        query, now = query_of(project, view), selection(project)
        # While only the selection is shown, unticking a row must not make it vanish.
        only = "Selected" in view.get(f"values:{STATE}", ())
        if self._selected is None or not only or now.stamp != self._own_stamp:
            self._selected = now
        shown = self._selected
        return self._matches.get(
            (snapshot, query, only and shown.stamp),
            lambda: Matches(project, snapshot, query, shown.rows),
        )
