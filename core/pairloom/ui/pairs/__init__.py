"""The Pairs page: every stored pair, to search, correct and reconcile."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import streamlit as st

from pairloom.insight.pair_listing import as_pairs, pair_table, search_pairs
from pairloom.project import Snapshot
from pairloom.ui.frame import Visit, go
from pairloom.ui.page_parts import current_page, empty_state, heading, load_styles, save
from pairloom.ui.pairs.conflicts import conflict_panel
from pairloom.ui.pairs.lines import NOTE, edit_note, pair_list
from pairloom.ui.text import counted

PER_PAGE = 15
FILTERS = {
    "All": "same | ~same",
    "Must-links": "same",
    "Cannot-links": "~same",
    "Possible slips": "slip",
    "Implied": "implied",
    "Not in use": "contradicts | unmatched",
}
ORDERS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "Newest first": lambda table: table[::-1],
    "Oldest first": lambda table: table,
    "Least trusted first": lambda table: table.sort_values("trust", kind="stable"),
    "By author": lambda table: table[::-1].sort_values("author", kind="stable"),
}


def pairs_page(visit: Visit) -> None:
    snapshot = visit.project.snapshot()
    table = pair_table(snapshot)
    load_styles(Path(__file__).with_name("pairs.css"))
    heading(visit, snapshot, "Pairs", _summary(table))
    if table.empty:
        _no_pairs(visit, snapshot)
        return
    with st.container():
        conflict_panel(visit, snapshot)
        if snapshot.unmatched:
            st.info(
                f"A row is missing from the data for {counted(len(snapshot.unmatched), 'pair')}."
                " Such pairs are kept under **Not in use**, and count again if the row comes back.",
                icon=":material/link_off:",
            )
    _browser(visit, snapshot, table)
    NOTE.draw(visit, edit_note)


def _no_pairs(visit: Visit, snapshot: Snapshot) -> None:
    advice = "Link two points on the map, or tell it whether two rows belong together."
    if placed := int(snapshot.pinned.sum()):
        advice += f" What you placed by hand ({counted(placed, 'row')}) is on the Rows page."
    empty_state("No pairs yet", advice)
    with st.container(horizontal=True, horizontal_alignment="center"):
        if st.button("Go to the map", type="primary"):
            go("map", visit.project)


def _browser(visit: Visit, snapshot: Snapshot, table: pd.DataFrame) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        query = st.text_input(
            "Search pairs",
            type="search",
            placeholder="Search rows, authors and notes",
            label_visibility="collapsed",
            live=True,
        )
        kind = st.segmented_control(
            "Show", list(FILTERS), default="All", required=True, label_visibility="collapsed"
        )
        order = st.selectbox("Order", ORDERS, label_visibility="collapsed", width=190)
    chosen = ORDERS[order](table[table.eval(FILTERS[kind or "All"])])
    found = search_pairs(visit.project, chosen, query or "")
    if found.empty:
        empty_state("No pairs match", "Try another search, or show all pairs.")
        return
    part, page_chooser = current_page(len(found), PER_PAGE, f"pairs {query} {kind} {order}")
    pair_list(visit, snapshot, found.iloc[part])
    with st.container(horizontal=True, vertical_alignment="center"):
        last = min(part.stop, len(found))
        st.caption(f"{part.start + 1:,} to {last:,} of {len(found):,}", width=200)
        page_chooser()
        with st.container(width=200, horizontal_alignment="right"):
            if 1 < len(found) < len(table):
                _delete_all(visit, found)


def _delete_all(visit: Visit, found: pd.DataFrame) -> None:
    """The button carries the pairs that were listed, not a search to be run again."""
    st.button(
        f"Delete these {len(found):,}",
        icon=":material/delete:",
        key=f"delete-all-{pd.util.hash_pandas_object(found[['a', 'b', 'same']]).sum()}",
        on_click=save,
        args=(
            visit,
            lambda do: do.remove(pair[:3] for pair in as_pairs(found)),
            f"Deleted {len(found):,} pairs.",
        ),
    )


def _summary(table: pd.DataFrame) -> str:
    same, slips = int(table["same"].sum()), int(table["slip"].sum())
    parts = [counted(same, "must-link"), counted(len(table) - same, "cannot-link")]
    return " · ".join([*parts, counted(slips, "possible slip")] if slips else parts)
