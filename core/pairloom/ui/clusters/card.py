"""One cluster's card, with its name and its actions."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from pairloom.insight.clusters import ClusterProfile
from pairloom.project import Commands, Snapshot
from pairloom.project.shaping import MAX_NAME
from pairloom.ui.clusters.content import BRIEF, cluster_content, cluster_title
from pairloom.ui.clusters.dialogs import DETAILS, MERGE
from pairloom.ui.clusters.drilling import go_inside
from pairloom.ui.frame import Visit, go
from pairloom.ui.page_parts import feedback, save
from pairloom.ui.state import widget_value
from pairloom.ui.text import counted, plain


def cluster_card(
    visit: Visit, snapshot: Snapshot, profile: ClusterProfile, suggestion: str, nameable: bool
) -> None:
    cluster = profile.cluster
    locked = cluster in snapshot.locked
    with st.container(border=True, height="stretch", gap="xsmall", key=f"cluster-{cluster}"):
        with st.container(horizontal=True, gap="xsmall", wrap=False):
            st.html(cluster_title(snapshot, cluster, suggestion))
            _lock(visit, snapshot, cluster)
        if nameable:
            _naming(visit, cluster, suggestion)
        st.html(cluster_content(visit.project, snapshot, profile, BRIEF))
        st.space("stretch")
        count = len(snapshot.additions(cluster)) if locked else 0
        if count and _action(f"Review {counted(count, 'likely addition')}", "add", cluster):
            go("map", visit.project, additions=cluster)
        with st.container(horizontal=True, horizontal_alignment="distribute", gap="xxsmall"):
            if _action("Show on map", "map", cluster):
                go("map", visit.project, cluster=cluster)
            if _action("Look inside", "inside", cluster):
                go_inside(visit, [cluster])
            if _action("Compare", "compare", cluster, disabled=not profile.closest):
                go("compare", visit.project, a=cluster)
            if _action("Merge", "merge", cluster, disabled=locked or not profile.closest):
                MERGE.open(visit, cluster)
            if _action("Split", "split", cluster, disabled=locked or profile.size < 2):
                _split(visit, cluster, profile.name)
            if _action("More", "more", cluster):
                DETAILS.open(visit, cluster)


def take_suggestions(commands: Commands, names: Mapping[int, str]) -> None:
    """Give the names that were on screen, except where a colleague has just given one."""
    now = commands.project.clustering()
    commands.name_many({c: names[c] for c in names if c in now.sizes and c not in now.names})


def _action(label: str, key: str, cluster: int, disabled: bool = False) -> bool:
    return st.button(label, f"{key}-{cluster}", type="tertiary", disabled=disabled)


def _naming(visit: Visit, cluster: int, suggestion: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        key = f"name-{cluster}"
        st.text_input(
            f"Name of cluster {cluster + 1}",
            max_chars=MAX_NAME,
            key=key,
            placeholder="Type a name",
            label_visibility="collapsed",
            autocomplete="off",
            on_change=_rename,
            args=(visit, cluster, key),
        )
        if suggestion:
            take = partial(take_suggestions, names={cluster: suggestion})
            st.button("Use suggestion", f"use-name-{cluster}", on_click=save, args=(visit, take))


def _lock(visit: Visit, snapshot: Snapshot, cluster: int) -> None:
    locked, name = cluster in snapshot.locked, snapshot.name_of(cluster)
    command, done = (Commands.unlock, "Reopened") if locked else (Commands.lock, "Signed off")
    st.button(
        "Reopen" if locked else "Sign off",
        f"{command.__name__}-{cluster}",
        type="secondary" if locked else "tertiary",
        icon=f":material/{'lock' if locked else 'lock_open'}:",
        help=plain(f"Signed off by {snapshot.locked_by(cluster)}") if locked else None,
        on_click=save,
        args=(visit, lambda do: command(do, cluster), f"{done} {name}."),
    )


def _rename(visit: Visit, cluster: int, key: str) -> None:
    typed, st.session_state[key] = widget_value(key, "").strip(), ""
    if typed:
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
