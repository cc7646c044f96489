"""One cluster's card, with its name and its actions."""

import streamlit as st

from pairloom.insight.clusters import ClusterProfile
from pairloom.project import Commands, Snapshot
from pairloom.ui.clusters.content import BRIEF, cluster_content
from pairloom.ui.clusters.dialogs import DETAILS, MERGE
from pairloom.ui.frame import Visit, go
from pairloom.ui.review import feedback, save
from pairloom.ui.rows import dot
from pairloom.ui.state import widget_value
from pairloom.ui.text import counted


def cluster_card(visit: Visit, snapshot: Snapshot, profile: ClusterProfile) -> None:
    cluster, name = profile.cluster, snapshot.names.get(profile.cluster, "")
    locked = cluster in snapshot.locked
    with st.container(border=True, height="stretch", gap="xsmall", key=f"cluster-{cluster}"):
        with st.container(horizontal=True, vertical_alignment="center", gap=None, wrap=False):
            st.html(dot(snapshot, cluster), width="content")
            # A new key refills the box after an undo, a colleague's renaming or a refused name.
            key = f"name:{visit.project_id}:{cluster}:{feedback().refusals}:{name}"
            st.text_input(
                f"Name of cluster {cluster + 1}",
                name,
                key=key,
                placeholder=f"Cluster {cluster + 1} · click to name",
                label_visibility="collapsed",
                autocomplete="off",
                on_change=_rename,
                args=(visit, cluster, key),
            )
            _lock(visit, snapshot, cluster)
        st.html(cluster_content(visit.project, snapshot, profile, BRIEF))
        st.space("stretch")
        count = len(snapshot.additions(cluster)) if locked else 0
        if count and _action(f"Review {counted(count, 'likely addition')}", "add", cluster):
            go("map", visit.project, additions=cluster)
        with st.container(horizontal=True, horizontal_alignment="distribute", gap="xxsmall"):
            if _action("Show on map", "scatter_plot", cluster):
                go("map", visit.project, cluster=cluster)
            if _action("Merge", "merge", cluster, disabled=locked or not profile.closest):
                MERGE.open(visit, cluster)
            if _action("Split", "call_split", cluster, disabled=locked or profile.size < 2):
                _split(visit, cluster, profile.name)
            if _action("More", "open_in_full", cluster):
                DETAILS.open(visit, cluster)


def _action(label: str, icon: str, cluster: int, disabled: bool = False) -> bool:
    return st.button(
        label, f"{icon}-{cluster}", type="tertiary", icon=f":material/{icon}:", disabled=disabled
    )


def _lock(visit: Visit, snapshot: Snapshot, cluster: int) -> None:
    locked, name = cluster in snapshot.locked, snapshot.name_of(cluster)
    word, command = ("Unlock", Commands.unlock) if locked else ("Lock", Commands.lock)
    st.button(
        word,
        f"{word.lower()}-{cluster}",
        type="secondary" if locked else "tertiary",
        icon=f":material/{'lock' if locked else 'lock_open'}:",
        on_click=save,
        args=(visit, lambda do: command(do, cluster), f"{word}ed {name}."),
    )


def _rename(visit: Visit, cluster: int, key: str) -> None:
    typed = widget_value(key)
    save(visit, lambda do: do.name(cluster, typed))


def _split(visit: Visit, cluster: int, name: str) -> None:
    before = visit.project.clustering()
    save(visit, lambda do: do.split(cluster))
    after = visit.project.clustering()
    # Among many clusters, the new one may land on another page.
    for new in after.sizes.keys() - before.sizes.keys():
        size = counted(after.sizes[new], "row")
        feedback().news = f"Split {name}. The new part is {after.name_of(new)}, with {size}."
    st.rerun()
