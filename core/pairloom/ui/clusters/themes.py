"""The Themes view: clusters rolled up into groups that can be taken, renamed and rearranged."""

from collections.abc import Mapping
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pairloom.insight.shares import percent, share_of_rows
from pairloom.insight.suggested_names import suggested_names
from pairloom.insight.themes import Theme, given_themes, suggest_themes, usual_count
from pairloom.project import Snapshot
from pairloom.project.shaping import MAX_NAME
from pairloom.ui.clusters.content import cluster_name, suggested
from pairloom.ui.clusters.drilling import go_inside
from pairloom.ui.frame import Visit, go
from pairloom.ui.markup import Html, join, tag
from pairloom.ui.page_parts import Dialog, current_page, save
from pairloom.ui.row_html import cluster_label
from pairloom.ui.text import counted

PER_PAGE = 24
RENAME, MOVE = Dialog("Rename a theme"), Dialog("Move a cluster")
NO_THEME = "No theme"


def themes_view(visit: Visit, snapshot: Snapshot, tools: DeltaGenerator) -> None:
    given, free = given_themes(snapshot), len(snapshot.sizes) - len(snapshot.themes)
    with tools:
        words = "Number of themes" if free else "To choose another number, remove the themes"
        st.caption(words, width="content")
        total = st.number_input(
            "Number of themes",
            min_value=1,
            value=max(usual_count(snapshot), len(given)),
            key="theme-count",
            label_visibility="collapsed",
            width=130,
            disabled=not free,
        )
        offered = suggest_themes(snapshot, max(total, len(given) + 1))
        st.space("stretch")
        if given:
            nothing = dict.fromkeys(snapshot.themes, "")
            args = visit, nothing, "Removed the themes."
            st.button("Remove all themes", "clear-themes", on_click=_set, args=args)
        if offered:
            args = visit, _assigned(*offered), f"Made {counted(len(offered), 'theme')}."
            st.button("Use the suggested themes", "use-themes", on_click=_set, args=args)
    themes, names = [*given, *offered], suggested_names(snapshot)
    part, page_chooser = current_page(len(themes), PER_PAGE, "themes")
    with st.container(key="cards"):
        for theme in themes[part]:
            _card(visit, snapshot, theme, names)
    page_chooser()
    RENAME.draw(visit, _rename)
    MOVE.draw(visit, partial(_move, themes=themes))


def _assigned(*themes: Theme) -> dict[int, str]:
    return {cluster: theme.name for theme in themes for cluster in theme.clusters}


def _set(visit: Visit, themes: Mapping[int, str], news: str = "") -> None:
    save(visit, lambda do: do.set_themes(themes), news)


def _card(visit: Visit, snapshot: Snapshot, theme: Theme, names: Mapping[int, str]) -> None:
    key = min(theme.clusters)

    def action(label: str, name: str) -> bool:
        return st.button(label, f"{name}-theme-{key}", type="tertiary")

    with st.container(border=True, height="stretch", gap="xsmall", key=f"group-{key}"):
        st.html(_content(snapshot, theme, names))
        st.space("stretch")
        with st.container(horizontal=True, gap="small"):
            if theme.suggested:
                args = visit, _assigned(theme)
                st.button("Use", f"use-theme-{key}", type="tertiary", on_click=_set, args=args)
            if action("Rename", "rename"):
                RENAME.open(visit, theme)
            if action("Move a cluster", "move"):
                MOVE.open(visit, theme)
            if not theme.suggested and action("Look inside", "inside"):
                go_inside(visit, theme.clusters)
            if not theme.suggested and action("Compare", "compare"):
                go("compare", visit.project, a=f"theme:{theme.name}")


def _content(snapshot: Snapshot, theme: Theme, names: Mapping[int, str]) -> Html:
    size = counted(len(theme.clusters), "cluster"), counted(theme.size, "row")
    share = f"{percent(share_of_rows(snapshot, theme.size))} of rows"
    lines = [
        tag(
            "li",
            cluster_name(snapshot, cluster, names.get(cluster, "")),
            tag("span.muted", f"{snapshot.sizes[cluster]:,}"),
        )
        for cluster in theme.clusters
    ]
    return join(
        tag("h3.cluster-title", suggested(theme.name) if theme.suggested else theme.name),
        tag("div.cluster", tag("p.muted", " · ".join([*size, share])), tag("ul.members", lines)),
    )


def _rename(visit: Visit, theme: Theme) -> None:
    with st.form("rename-theme", border=False):
        name = st.text_input("Name of the theme", theme.name, MAX_NAME, key="theme-name")
        st.caption("Another theme's name joins the two. No name removes the theme.")
        if st.form_submit_button("Save", type="primary"):
            _set(visit, dict.fromkeys(theme.clusters, name))
            RENAME.close()
            st.rerun()


def _move(visit: Visit, origin: Theme, themes: list[Theme]) -> None:
    snapshot = visit.project.snapshot()
    label = partial(cluster_label, snapshot, suggested_names(snapshot))
    others = {theme.name: theme for theme in themes if theme.name != origin.name}
    cluster = st.selectbox("Cluster", origin.clusters, format_func=label, key="moved-cluster")
    target = st.selectbox(
        "Move to",
        [*others, NO_THEME],
        index=None,
        key="target-theme",
        placeholder="Choose a theme, or type a new one",
        accept_new_options=True,
    )
    if st.button("Move", "confirm-move", type="primary", disabled=not target) and target:
        # A suggested theme that is given a cluster becomes the person's own.
        joined = others[target].clusters if target in others else []
        _set(visit, dict.fromkeys([*joined, cluster], "" if target == NO_THEME else target))
        MOVE.close()
        st.rerun()
