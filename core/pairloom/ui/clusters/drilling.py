"""Going inside a cluster or a theme, and what colleagues are doing there."""

from collections.abc import Sequence

import streamlit as st

from pairloom.errors import InputError
from pairloom.project.inside import look_inside, waiting
from pairloom.ui.frame import Visit, go
from pairloom.ui.inside import bring_in
from pairloom.ui.text import plain


def go_inside(visit: Visit, clusters: Sequence[int]) -> None:
    try:
        with st.spinner("Opening…"):
            inner = look_inside(visit.library, visit.project, clusters)
    except InputError as error:
        st.toast(plain(error), icon=":material/error:", duration="long")
    else:
        go("map", inner)


def follow_link_inside(visit: Visit) -> None:
    """Other pages link to `?inside=N`."""
    if (cluster := st.query_params.pop("inside", "")).isdecimal():
        go_inside(visit, [int(cluster[:9])])


def others_inside(visit: Visit) -> None:
    for work in waiting(visit.library, visit.project):
        with st.container(horizontal=True, vertical_alignment="center"):
            who, title = " and ".join(work.authors), work.nest.title
            st.caption(plain(f"What {who} did inside {title} is not here yet."), width="content")
            if st.button("Look inside", f"join-{work.project_id}", type="tertiary"):
                go("map", visit.library.open(work.project_id))
            if st.button("Bring it in", f"bring-{work.project_id}", type="tertiary"):
                bring_in(visit.library, visit.project, work, visit.author)
                st.rerun()
