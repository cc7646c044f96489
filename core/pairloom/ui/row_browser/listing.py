"""One page of rows with their clusters, under a header that sorts and pins."""

import numpy as np

from pairloom.insight.row_query import CLUSTER, COLUMN, ROW, SURE
from pairloom.insight.suggested_names import suggested_names
from pairloom.project import ASIDE, Project, Snapshot
from pairloom.ui.markup import Content, Html, join, tag
from pairloom.ui.row_browser.view import listed_columns
from pairloom.ui.row_html import known_as
from pairloom.ui.sheet.exchange import View
from pairloom.ui.sheet.listing import Entry, gallery, has_pictures, readable_columns, table

SHOWN_COLUMNS = 30


def is_gallery(project: Project, view: View) -> bool:
    return bool(view.get("gallery", has_pictures(project)))


def listing(project: Project, snapshot: Snapshot, rows: np.ndarray, view: View) -> Html:
    if not len(rows):
        advice = tag("p.muted", "Try fewer words, or clear a filter.")
        return tag("div.empty", tag("h2", "No row matches"), advice)
    suggested = suggested_names(snapshot)
    entries = [Entry(row, _notes(snapshot, suggested, row)) for row in rows.tolist()]
    if is_gallery(project, view):
        return gallery(project, entries)

    pinned, every = listed_columns(project, view, "pinned"), readable_columns(project)
    others = [*listed_columns(project, view, "filtered"), *every[:SHOWN_COLUMNS]]
    columns = [*dict.fromkeys([*pinned, *others])]
    titles = [
        _title(view, COLUMN + name, name, project.schema.roles[name], _pin(name, name in pinned))
        for name in columns
    ]
    everything = tag("input", type="checkbox", aria_label="Select this page", data_do="selectPage")
    header = tag(
        "tr",
        _title(view, ROW, "Row", "start", everything),
        titles[: len(pinned)],
        [_title(view, CLUSTER, "Cluster", "note"), _title(view, SURE, "Sure", "note")],
        titles[len(pinned) :],
    )
    lines = table(project, entries, columns, header, notes_at=len(pinned))
    rest = f"{len(every) - len(columns):,} more columns. Pin one to see it."
    return join(lines, tag("p.rest.muted", rest) if len(every) > len(columns) else None)


def _notes(snapshot: Snapshot, suggested: dict[int, str], row: int) -> list[Content]:
    cluster, name = int(snapshot.labels[row]), snapshot.name_at(row)
    sure = "" if cluster == ASIDE else f"{snapshot.confidence[row]:.0%}"
    if snapshot.pinned[row] or snapshot.in_locked[row]:
        sure = "signed off" if snapshot.in_locked[row] else "by hand"
    if snapshot.new[row]:
        sure += " · new, unlike any" if snapshot.novel[row] else " · new"
    like = tag(
        "button.like",
        "≈",
        aria_label="More like this",
        title="More like this (M)",
        data_view={"like": [row], "sort": "", "words": "", "page": 0},
        data_row_key="m",
        tabindex=-1,
    )
    home = tag("span.home", known_as(snapshot, suggested, cluster, name))
    return [home, tag("span.sure", tag("span", sure), like)]


def _title(view: View, key: str, words: str, style: str, control: Content = None) -> Html:
    """A click sorts upwards, the next downwards, and the third not at all."""
    sorting, down = view.get("sort") == key, bool(view.get("descending"))
    then = {"sort": "" if sorting and down else key, "descending": sorting and not down, "page": 0}
    order = ("descending" if down else "ascending") if sorting else None
    sort = tag("button.sort", words, title=f"Sort by {words}", data_view=then)
    return tag(f"th.{style}", tag("div", sort, control), aria_sort=order, scope="col")


def _pin(column: str, pinned: bool) -> Html:
    label = f"{'Unpin' if pinned else 'Pin'} {column}"
    does = {"data_drops" if pinned else "data_adds": "pinned", "value": column}
    return tag("button.pin", "Unpin" if pinned else "Pin", aria_label=label, **does)
