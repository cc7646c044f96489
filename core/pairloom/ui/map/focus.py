"""The rows that the visitor is pointing at.

The browser describes a selection (a row, a cluster, a search or a lasso's outline) and keeps the
description, so that a selection and any gesture on it outlive a reload or a server restart.
"""

from typing import Any

import numpy as np

from pairloom.errors import InputError
from pairloom.insight.row_cards import find_rows
from pairloom.project import ASIDE, Project, Snapshot
from pairloom.project.redrawing import KEY_PREFIX, redrawn_map
from pairloom.ui.map import paint

Focus = dict[str, Any]
FOLLOW_CLUSTERS = ("cluster", "blank", "new", "novel", "additions")
"""The kinds of selection whose rows change with the clusters."""


def rows_in(project: Project, focus: Focus | None, shown: Snapshot | None = None) -> np.ndarray:
    focus = focus or {}
    match focus:
        case {"kind": "row", "row": row}:
            return np.array([checked_row(project, row)])
        case {"kind": "cluster", "cluster": int(cluster)}:
            now = shown or project.clustering()
            return np.flatnonzero(now.aside) if cluster == ASIDE else now.members(cluster)
        case {"kind": "blank" | "new" | "novel" as kind}:
            return np.flatnonzero(getattr(shown or project.clustering(), kind))
        case {"kind": "additions", "cluster": int(cluster)}:
            return (shown or project.latest_snapshot()).additions(cluster)
        case {"kind": "rows", "rows": list(rows)}:
            return np.array([checked_row(project, row) for row in rows], dtype=int)
        case {"kind": "search", "text": str(text)}:
            return np.asarray(find_rows(project, text), dtype=int)
        case {"kind": "lasso"}:
            return _lassoed(project, focus, shown)
    return np.empty(0, dtype=int)


def _lassoed(project: Project, lasso: Focus, shown: Snapshot | None) -> np.ndarray:
    """Leave out the rows whose entries in the legend were switched off."""
    redrawn = redrawn_map(project).layout
    if not lasso["layout"].startswith(KEY_PREFIX):
        xy = project.positions(lasso["layout"])
    elif redrawn and redrawn.key == lasso["layout"]:
        xy = redrawn.xy
    else:  # drawn on a map that has since been replaced
        return np.empty(0, dtype=int)
    rows = inside(xy, np.array(lasso["polygon"], dtype=float))
    if hidden := lasso.get("hidden"):
        now = shown or project.latest_snapshot()
        now = now.without_pairs if lasso.get("before") else now
        codes = paint.paint(project, now, paint.chosen(project, lasso), editable=False).codes
        rows = rows[~np.isin(codes[rows], hidden)]
    return rows


def checked_row(project: Project, row: object) -> int:
    if not isinstance(row, int) or not 0 <= row < len(project.ids):
        raise InputError("That row is no longer in the data.")
    return row


def inside(xy: np.ndarray, polygon: np.ndarray) -> np.ndarray:
    """Return the rows inside the outline, including any part that it loops round twice."""
    rows = np.flatnonzero(((xy >= polygon.min(axis=0)) & (xy <= polygon.max(axis=0))).all(axis=1))
    rows = rows[np.argsort(xy[rows, 1])]
    x, y = xy[rows].T.astype(float)
    winding = np.zeros(len(rows), dtype=np.int32)
    for (x0, y0), (x1, y1) in zip(polygon, np.roll(polygon, -1, axis=0), strict=True):
        level = slice(*np.searchsorted(y, sorted((y0, y1))))
        if y0 != y1:
            crossed = x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0)
            winding[level] += crossed * (1 if y1 > y0 else -1)
    return np.sort(rows[winding != 0])
