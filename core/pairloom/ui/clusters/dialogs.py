"""A closer look at one cluster, with its name and description; and merging it with another."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pairloom.insight.clusters import describe_clusters
from pairloom.insight.suggested_names import suggested_names
from pairloom.project import Commands
from pairloom.project.describing import MAX_DESCRIPTION
from pairloom.project.shaping import MAX_NAME
from pairloom.ui.clusters.content import (
    BRIEF,
    FULL,
    cluster_content,
    cluster_title,
)
from pairloom.ui.frame import Visit
from pairloom.ui.markup import join
from pairloom.ui.page_parts import Dialog, report_back, save
from pairloom.ui.row_html import cluster_label
from pairloom.ui.state import widget_value

DETAILS = Dialog("A closer look", "medium")
MERGE = Dialog("Merge two clusters", "medium")
GONE = "This cluster has just changed. Close this box and choose again."


def draw_dialogs(visit: Visit) -> None:
    DETAILS.draw(visit, _details)
    MERGE.draw(visit, _merge)


def _details(visit: Visit, cluster: int) -> None:
    project, snapshot = visit.project, visit.project.snapshot()
    profiles = {each.cluster: each for each in describe_clusters(project, snapshot)}
    if cluster not in profiles:
        st.info(GONE)
        return
    st.html(cluster_title(snapshot, cluster, suggested_names(snapshot).get(cluster, "")))
    # A box with a key takes its value only when it first appears, so no rerun overwrites typing.
    name, description = f"edit-name-{cluster}", f"edit-description-{cluster}"
    st.text_input(
        "Name",
        snapshot.names.get(cluster, ""),
        MAX_NAME,
        name,
        on_change=partial(_write, visit, Commands.name, cluster, name),
    )
    written = snapshot.descriptions.get(cluster, "")
    st.text_area(
        "Description",
        written,
        height=68,
        max_chars=max(MAX_DESCRIPTION, len(written)),  # a merge joins two, and the box would cut it
        key=description,
        placeholder="What belongs here, and what does not",
        on_change=partial(_write, visit, Commands.describe, cluster, description),
    )
    report_back()
    if st.button("Done", key="done"):
        DETAILS.close()
        st.rerun()
    st.container(key="closer-look").html(
        cluster_content(project, snapshot, profiles[cluster], FULL)
    )


def _write(
    visit: Visit, command: Callable[[Commands, int, str], bool], cluster: int, key: str
) -> None:
    typed = widget_value(key)
    save(visit, lambda do: command(do, cluster, typed))


def _merge(visit: Visit, cluster: int) -> None:
    project, snapshot = visit.project, visit.project.snapshot()
    profiles = {each.cluster: each for each in describe_clusters(project, snapshot)}
    if cluster not in profiles or not profiles[cluster].closest:
        st.info(GONE)
        return
    suggestions = suggested_names(snapshot)
    choice = st.container(horizontal=True, vertical_alignment="bottom")
    other = choice.selectbox(
        "Merge with (the most similar come first)",
        profiles[cluster].closest,
        format_func=partial(cluster_label, snapshot, suggestions),
        key=f"merge-with-{cluster}",
    )
    for column, shown in zip(st.columns(2, border=True), (cluster, other), strict=True):
        content = cluster_content(project, snapshot, profiles[shown], BRIEF)
        column.html(join(cluster_title(snapshot, shown, suggestions.get(shown, "")), content))
    if choice.button("Merge these two", key=f"merge-{cluster}-with-{other}", type="primary"):
        news = f"Merged {snapshot.name_of(cluster)} and {snapshot.name_of(other)}."
        save(visit, lambda do: do.merge(cluster, other), news)
        MERGE.close()
        st.rerun()
