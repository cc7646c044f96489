"""The Clusters page: a card for each cluster or theme, to understand, name, merge or split it."""

from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pairloom.insight.clusters import ClusterProfile, describe_clusters
from pairloom.insight.suggested_names import suggested_names
from pairloom.project import Snapshot
from pairloom.ui.clusters.arrangement import ORDERS, arrangement
from pairloom.ui.clusters.card import cluster_card, take_suggestions
from pairloom.ui.clusters.dialogs import draw_dialogs
from pairloom.ui.clusters.drilling import follow_link_inside, others_inside
from pairloom.ui.clusters.themes import themes_view
from pairloom.ui.frame import Visit
from pairloom.ui.page_parts import current_page, empty_state, heading, load_styles, save
from pairloom.ui.state import widget_value
from pairloom.ui.text import counted

PER_PAGE = 12
SEARCH = "search-clusters"
SCRIPT = Path(__file__).with_name("typed_names.js").read_text("utf-8")


def clusters_page(visit: Visit) -> None:
    follow_link_inside(visit)
    snapshot = visit.project.snapshot()
    load_styles(Path(__file__).with_name("clusters.css"))
    with st.container(gap=None):
        heading(visit, snapshot, "Clusters", _summary(snapshot))
        st.html(f"<script>{{{SCRIPT}}}</script>", unsafe_allow_javascript=True)
        others_inside(visit)
    tools = st.container(horizontal=True, vertical_alignment="center")
    views = ["Clusters", "Themes"]
    view = tools.segmented_control(
        "Show", views, default=views[0], required=True, key="view", label_visibility="collapsed"
    )
    if view == "Themes":
        themes_view(visit, snapshot, tools)
    else:
        _clusters_view(visit, snapshot, tools)
    draw_dialogs(visit)


def _clusters_view(visit: Visit, snapshot: Snapshot, tools: DeltaGenerator) -> None:
    arriving, suggestions = widget_value(SEARCH) is None, suggested_names(snapshot)
    with tools:
        query = st.text_input(
            "Search clusters",
            key=SEARCH,
            type="search",
            placeholder="Search names, keywords and values",
            label_visibility="collapsed",
            live=True,
            width=290,
        )
        order = st.selectbox("Order", ORDERS, label_visibility="collapsed", width=170, key="order")
        unnamed = st.toggle("Only unnamed", key="only-unnamed")
        if len(suggestions) > 1:
            st.space("stretch")
            news = f"Named {counted(len(suggestions), 'cluster')}."
            st.button(
                f"Use all {len(suggestions)} suggested names",
                "use-all-names",
                on_click=save,
                args=(visit, partial(take_suggestions, names=suggestions), news),
            )

    wanted = (query or "").strip().casefold()
    profiles = {each.cluster: each for each in describe_clusters(visit.project, snapshot)}
    matching = [
        cluster
        for cluster in sorted(profiles, key=lambda each: ORDERS[order](profiles[each]))
        if wanted in _searched(snapshot, profiles[cluster], suggestions.get(cluster, ""))
    ]
    choice = f"clusters {wanted} {order} {unnamed}"
    cards = arrangement(visit, snapshot, matching, choice, unnamed, arriving)
    part, page_chooser = current_page(len(cards.places), PER_PAGE, choice)
    if not cards.shown.intersection(cards.places[part]):
        cards.close_gaps()
        part, page_chooser = current_page(len(cards.places), PER_PAGE, choice)
    with st.container(key="cards"):
        for cluster in cards.places[part]:
            if cluster in cards.shown:
                suggestion, nameable = suggestions.get(cluster, ""), cluster in cards.nameable
                cluster_card(visit, snapshot, profiles[cluster], suggestion, nameable)
            else:
                st.empty()
    if not cards.shown and wanted:
        empty_state("No cluster matches", "To find a single row, use the search on the map.")
    elif not cards.shown:
        empty_state("Every cluster has a name", "The Export page adds them to your rows.")
    page_chooser()


def _summary(snapshot: Snapshot) -> str:
    parts = [counted(len(snapshot.sizes), "cluster"), f"{len(snapshot.names)} named"]
    if snapshot.locked:
        parts.append(f"{len(snapshot.locked)} signed off")
    if snapshot.themes:
        parts.append(counted(len(set(snapshot.themes.values())), "theme"))
    for rows, words in (snapshot.aside, "set aside"), (snapshot.blank, "with nothing to compare"):
        if rows.any():
            parts.append(f"{counted(int(rows.sum()), 'row')} {words}")
    return " · ".join(parts)


def _searched(snapshot: Snapshot, profile: ClusterProfile, suggestion: str) -> str:
    words = [profile.name, f"Cluster {profile.cluster + 1}", suggestion, *profile.keywords]
    words += [texts.get(profile.cluster, "") for texts in (snapshot.themes, snapshot.descriptions)]
    return "\n".join([*words, *(trait.sentence for trait in profile.traits)]).casefold()
