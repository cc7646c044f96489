"""The Compare page: what tells two clusters, themes or selections apart."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from pairloom.errors import InputError
from pairloom.exchange.markers import write_distributions, write_markers
from pairloom.insight.comparing import Comparison, compare
from pairloom.insight.row_cards import row_card
from pairloom.project import Project, Snapshot
from pairloom.project.cache import content_key
from pairloom.ui.compare.sides import Side, choose_sides
from pairloom.ui.compare.table import marker_table
from pairloom.ui.export.files import apart_if, download, stem
from pairloom.ui.frame import Visit
from pairloom.ui.markup import Html, tag
from pairloom.ui.page_parts import current_page, empty_state, heading, load_styles
from pairloom.ui.row_html import thumbnail
from pairloom.ui.sheet.listing import has_pictures
from pairloom.ui.state import remember
from pairloom.ui.text import counted, plain

PER_PAGE, PICTURES = 12, 24
QUICK_MARKERS = 100
HINT = "To compare two selections, open this page with one, then select other rows and come back."


def compare_page(visit: Visit) -> None:
    snapshot = visit.project.snapshot()
    load_styles(Path(__file__).with_name("compare.css"))
    heading(visit, snapshot, "Compare", "What tells two sets of rows apart, the clearest first")
    tools = st.container(horizontal=True, vertical_alignment="bottom")
    with tools:
        a, b = choose_sides(visit, snapshot)
    pictured = has_pictures(visit.project) and len(a.rows) and len(b.rows)
    if pictured:
        st.html(tag("div.faces", (_pictures(visit.project, snapshot, side) for side in (a, b))))
    try:
        comparison = _comparison(snapshot, a, b)
    except InputError as error:
        if not pictured:
            empty_state("Nothing to compare", str(error))
        return
    names, markers = (a.name, b.name), comparison.markers
    with st.container(horizontal=True, vertical_alignment="center"):
        query = st.text_input(
            "Search markers",
            key="search-markers",
            type="search",
            placeholder=f"Search {counted(len(markers), 'marker')}",
            label_visibility="collapsed",
            live=True,
            width=230,
        )
        first_only = st.toggle("Only those higher in the first", key="higher-in-first")
        st.space("stretch")
        _downloads(comparison, names)
    wanted = markers["marker"].str.contains((query or "").strip(), case=False, regex=False)
    markers = markers[wanted & ((markers["effect"] > 0) | (not first_only))]
    part, page_chooser = current_page(len(markers), PER_PAGE, f"{names} {query} {first_only}")
    if len(markers):
        sizes = zip(names, comparison.sizes, strict=True)
        titles = [f"{name} ({counted(size, 'row')})" for name, size in sizes]
        st.container(key="markers").html(marker_table(comparison, markers.iloc[part], titles))
    else:
        empty_state("No marker matches", "Try part of a column's name, a word or a gene.")
    page_chooser()
    st.caption(plain(" ".join([*_notes(comparison, a, b), HINT])))


def _pictures(project: Project, snapshot: Snapshot, side: Side) -> Html:
    cards = (row_card(project, row) for row in snapshot.core_rows(side.rows, PICTURES).tolist())
    title = f"{side.name}: typical pictures of {len(side.rows):,}"
    return tag("div", tag("p.muted", title), map(thumbnail, cards))


def _comparison(snapshot: Snapshot, a: Side, b: Side) -> Comparison:
    latest: dict[str, Comparison] = remember("comparison", dict)
    if (key := content_key(snapshot.source.key, a.rows, b.rows)) not in latest:
        latest.clear()
        with st.spinner("Comparing…"):
            latest[key] = compare(snapshot.source, a.rows, b.rows)
    return latest[key]


def _downloads(comparison: Comparison, names: tuple[str, str]) -> None:
    start = stem(f"{names[0]} vs {names[1]} ")

    def button(label: str, name: str, write: Callable[..., None]) -> None:
        file_name, key = f"{start}-{name}.csv", f"download-{name}"
        long = len(comparison.markers) > QUICK_MARKERS
        download(label, file_name, apart_if(long, partial(write, comparison, names)), key=key)

    button("Marker table", "markers", write_markers)
    button("Distributions", "distributions", write_distributions)


def _notes(comparison: Comparison, a: Side, b: Side) -> list[str]:
    notes = ["Numbers are medians; for a word or a category, the % of that side's rows with it."]
    if shared := len(a.rows) + len(b.rows) - sum(comparison.sizes):
        notes.append(f"The {counted(shared, 'row')} on both sides count only for the smaller.")
    if comparison.sampled != comparison.sizes:
        notes.append(f"Figures come from up to {max(comparison.sampled):,} random rows a side.")
    return notes
