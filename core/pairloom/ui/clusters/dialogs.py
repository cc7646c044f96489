"""A closer look at one cluster, and choosing another to merge it with."""

import streamlit as st

from pairloom.insight.clusters import describe_clusters
from pairloom.ui.clusters.content import BRIEF, FULL, cluster_content, cluster_title
from pairloom.ui.frame import Visit
from pairloom.ui.markup import join
from pairloom.ui.review import Dialog, save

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
    content = cluster_content(project, snapshot, profiles[cluster], FULL)
    st.container(key="closer-look").html(join(cluster_title(snapshot, cluster), content))


def _merge(visit: Visit, cluster: int) -> None:
    project, snapshot = visit.project, visit.project.snapshot()
    profiles = {each.cluster: each for each in describe_clusters(project, snapshot)}
    if cluster not in profiles or not profiles[cluster].closest:
        st.info(GONE)
        return
    choice = st.container(horizontal=True, vertical_alignment="bottom")
    other = choice.selectbox(
        "Merge with (the most similar come first)",
        profiles[cluster].closest,
        format_func=snapshot.name_of,
        key=f"merge-with-{cluster}",
    )
    for column, shown in zip(st.columns(2, border=True), (cluster, other), strict=True):
        content = cluster_content(project, snapshot, profiles[shown], BRIEF)
        column.html(join(cluster_title(snapshot, shown), content))
    if choice.button("Merge these two", key=f"merge-{cluster}-with-{other}", type="primary"):
        news = f"Merged {snapshot.name_of(cluster)} and {snapshot.name_of(other)}."
        save(visit, lambda do: do.merge(cluster, other), news)
        MERGE.close()
        st.rerun()
