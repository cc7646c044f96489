"""The Clusters page: a card for each cluster, to understand, name, merge or split it."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from pairloom.insight.clusters import ClusterProfile, describe_clusters
from pairloom.project import Snapshot
from pairloom.ui.clusters.card import cluster_card
from pairloom.ui.clusters.dialogs import draw_dialogs
from pairloom.ui.frame import Visit
from pairloom.ui.review import current_page, empty_state, heading, load_styles
from pairloom.ui.text import counted

PER_ROW, PER_PAGE = 3, 12
ORDERS: dict[str, Callable[[ClusterProfile], float]] = {
    "Largest first": lambda profile: -profile.size,
    "Smallest first": lambda profile: profile.size,
    "Least sure first": lambda profile: profile.confidence,
    "By number": lambda profile: profile.cluster,
}


def clusters_page(visit: Visit) -> None:
    snapshot = visit.project.snapshot()
    load_styles(Path(__file__).with_name("clusters.css"))
    heading(visit, snapshot, "Clusters", _summary(snapshot))
    with st.container(horizontal=True, vertical_alignment="center"):
        query = st.text_input(
            "Search clusters",
            type="search",
            placeholder="Search names, keywords and values",
            label_visibility="collapsed",
            live=True,
            width=340,
        )
        order = st.selectbox("Order", ORDERS, label_visibility="collapsed", width=180)
        unnamed = st.toggle("Only unnamed")

    wanted = (query or "").strip().casefold()
    profiles = [
        profile
        for profile in sorted(describe_clusters(visit.project, snapshot), key=ORDERS[order])
        if wanted in _searched(profile) and not (unnamed and profile.cluster in snapshot.names)
    ]
    part, page_chooser = current_page(len(profiles), PER_PAGE, f"clusters {wanted} {order}")
    shown = profiles[part]
    with st.container():
        for start in range(0, len(shown), PER_ROW):
            for column, profile in zip(st.columns(PER_ROW), shown[start:], strict=False):
                with column:
                    cluster_card(visit, snapshot, profile)
        if not shown and wanted:
            empty_state("No cluster matches", "To find a single row, use the search on the map.")
        elif not shown:
            empty_state("Every cluster has a name", "The Export page adds them to your rows.")
        page_chooser()
    draw_dialogs(visit)


def _summary(snapshot: Snapshot) -> str:
    parts = [counted(len(snapshot.sizes), "cluster"), f"{len(snapshot.names)} named"]
    if snapshot.locked:
        parts.append(f"{len(snapshot.locked)} locked")
    for rows, words in (snapshot.aside, "set aside"), (snapshot.blank, "with nothing to compare"):
        if rows.any():
            parts.append(f"{counted(int(rows.sum()), 'row')} {words}")
    return " · ".join(parts)


def _searched(profile: ClusterProfile) -> str:
    words = [profile.name, f"Cluster {profile.cluster + 1}", *profile.keywords]
    words += [trait.sentence for trait in profile.traits]
    return "\n".join([*words, *(profile.known_label or ())[:1]]).casefold()
