"""What the browser asks to see, as a query.

A view is flat, so that each control sets one key: `values:K`, `low:K`, `high:K` and `text:K` are
the filter on K, and `filtered` and `pinned` list columns.
"""

import numpy as np

from pairloom.insight.hidden_label import shown_ids
from pairloom.insight.row_query import CLUSTER, COLUMN, ROW, STATE, SURE, THEME, Filter, RowQuery
from pairloom.numeric.sampling import thinned
from pairloom.project import Project
from pairloom.ui.sheet.exchange import View
from pairloom.ui.sheet.listing import readable_columns

EXAMPLES = 20  # of the rows that others should be like


def listed_columns(project: Project, view: View, key: str) -> list[str]:
    readable = set(readable_columns(project))
    return [column for column in view.get(key, []) if column in readable]


def query_of(project: Project, view: View) -> RowQuery:
    filtered = [COLUMN + column for column in listed_columns(project, view, "filtered")]
    filters = {
        key: Filter(
            tuple(view.get(f"values:{key}", ())),
            view.get(f"low:{key}"),
            view.get(f"high:{key}"),
            view.get(f"text:{key}", ""),
        )
        for key in [STATE, CLUSTER, THEME, *filtered]
    }
    sortable = {ROW, CLUSTER, SURE, *(COLUMN + column for column in readable_columns(project))}
    like = np.array([row for row in view.get("like", ()) if 0 <= row < len(project.ids)], int)
    sort, words = view["sort"] if view.get("sort") in sortable else "", view.get("words", "")
    if not (sort or words or len(like)) and shown_ids(project.source) is not project.ids:
        sort = ROW  # the file's order is that of the class folders
    return RowQuery(
        {key: wanted for key, wanted in filters.items() if wanted != Filter()},
        words,
        tuple(thinned(like, EXAMPLES).tolist()),
        sort,
        bool(view.get("descending")),
    )
