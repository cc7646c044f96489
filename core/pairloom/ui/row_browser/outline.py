"""The Rows page around its rows: the layout, and what can be done with the selection."""

from collections.abc import Iterable

from pairloom.insight.column_values import partly_filled
from pairloom.insight.hidden_label import shown_ids
from pairloom.insight.row_query import RowQuery
from pairloom.insight.suggested_names import suggested_names
from pairloom.project import Project, Snapshot
from pairloom.project.shaping import MAX_NAME
from pairloom.ui.markup import Html, button, join, tag
from pairloom.ui.row_browser.listing import is_gallery
from pairloom.ui.row_html import cluster_label
from pairloom.ui.sheet.controls import close_button, footer, part
from pairloom.ui.sheet.exchange import View
from pairloom.ui.sheet.listing import readable_columns
from pairloom.ui.text import counted

FROM_COLUMN = "Rows that have a value get it as their label, and the others follow."


def layout(project: Project) -> Html:
    """The fields are here, and never drawn again, so that nothing disturbs typing."""
    columns, unfinished = readable_columns(project), partly_filled(project.source)
    find = {"aria_label": "Search rows", "placeholder": "Search words or ids  ( / )"}
    search = tag("input", type="search", data_sets="words", data_keys="/", **find)
    menus = [
        _menu("Filter by a column", columns, data_adds="filtered"),
        _menu("Pin a column", columns, data_adds="pinned"),
    ]
    take = tag(
        "div.from-column",
        tag("h2", "Already partly labelled?", title=FROM_COLUMN),
        _menu("Column with labels", unfinished, data_field="label-from"),
        button("Use as labels", title=FROM_COLUMN, submits="label-from"),
    )
    return join(
        tag("header", tag("h1", "Rows"), search, menus if columns else None, part("steps")),
        tag("aside.filters", part("facets"), take if unfinished else None, aria_label="Filters"),
        tag("div.guide", part("summary", "div.summary"), _actions()),
        part("rows", "section.rows", aria_label="Rows"),
        footer(part("names", "datalist", id="sheet-names")),
    )


def summary(project: Project, query: RowQuery, count: int, view: View) -> Html:
    total, gallery = len(project.ids), is_gallery(project, view)
    words = counted(total, "row") if count == total else f"{count:,} of {counted(total, 'row')}"
    likeness = None
    if query.like and not query.sort:
        one = f"row {shown_ids(project.source)[query.like[0]]}"
        title = f"Most like {one if len(query.like) == 1 else 'the chosen rows'} first"
        likeness = tag("span.token", title, close_button("Back to the usual order", {"like": []}))
    forms = [
        tag("button", form, data_view={"gallery": on}, aria_pressed=str(on == gallery).lower())
        for form, on in [("Table", False), ("Gallery", True)]
    ]
    return join(
        tag("b", words, data_testid="matching"),
        button(f"Select all {count:,}", "plain", "a", do="selectAll") if count else None,
        button("Clear filters", "plain", do="clearFilters")
        if query.filters or query.words
        else None,
        likeness,
        tag("div.forms", forms),
    )


def cluster_options(snapshot: Snapshot) -> Html:
    names = suggested_names(snapshot)
    options = [
        tag("option", cluster_label(snapshot, names, each), value=each)
        for each in snapshot.clusters
    ]
    return join(tag("option", "Move to…", value=""), options)


def _actions() -> Html:
    typed = {"list": "sheet-names", "maxlength": MAX_NAME, "autocomplete": "off", "data_keys": "l"}
    return tag(
        "fieldset.actions",
        tag("b.tally", data_testid="selected"),
        tag("input", aria_label="Label as", placeholder="Label as…", data_field="label", **typed),
        button("Label", "primary", submits="label"),
        part("clusters", "select", aria_label="Move to", data_field="move"),
        button("Move", submits="move"),
        button("Set aside", submits="aside"),
        button("Put back", submits="restore"),
        button("More like these", "plain", do="likeSelected"),
        button("Show on map", "plain", go={"page": "map"}),
        button("Compare", "plain", go={"page": "compare", "query": {"a": "selection"}}),
        button("Deselect", "plain", do="selectNone"),
        aria_label="Selected rows",
    )


def _menu(label: str, columns: Iterable[str], **does: str) -> Html:
    options = [tag("option", column, value=column) for column in columns]
    return tag("select", tag("option", f"{label}…", value=""), options, aria_label=label, **does)
