"""The map page's one component: the map, its toolbar and the panel beside it."""

from pathlib import Path
from typing import Any

import streamlit as st

from pairloom.errors import InputError
from pairloom.project import Project
from pairloom.ui import shared_selection
from pairloom.ui.frame import Visit, go, home_link
from pairloom.ui.goal import goal_of
from pairloom.ui.map.reply import respond
from pairloom.ui.map.session import MapSession
from pairloom.ui.state import forget, remember, widget_value
from pairloom.ui.text import plain
from pairloom.ui.web_modules import component

KEY = "workbench"
LINKED_PAGES = ("rows", "compare", "clusters", "review", "export")


def workbench(visit: Visit) -> None:
    session = earlier = remember(KEY, MapSession)
    if earlier.project_id != visit.project_id:
        forget(KEY)
        session = remember(KEY, lambda: MapSession(visit.project_id))
        session.interview.fix_kind(earlier.interview.kind)  # as on looking inside a cluster
    if (shared := shared_selection.selection(visit.project)).stamp != session.shared_stamp:
        session.show_selection(visit.project, shared.rows, shared.stamp)
    if wanted := {
        key: st.query_params.pop(key) for key in MapSession.LINK_KEYS if key in st.query_params
    }:
        session.jump_to(visit.project.snapshot(), wanted)
    _exchange(visit, component("map", Path(__file__).with_name("web"), "main.js"))


@st.fragment
def _exchange(visit: Visit, mount: Any) -> None:
    """Act on the browser's mail and answer it. Only this reruns on a click."""
    mail, session = (widget_value(KEY) or {}).get("mail"), remember(KEY, MapSession)
    project, selected = visit.project, session.selected
    try:
        reply = respond(
            project, visit.author, session, mail, guided=visit.demo or bool(goal_of(project))
        )
    except InputError as error:
        st.error(plain(error))
        home_link()
        return
    if reply is None:
        st.rerun()  # `frame` waits for the engine, with undo at hand
    if session.selected is not selected:
        session.shared_stamp = shared_selection.select(project, session.selected).stamp
    _follow_link(project, session, (mail or {}).get("link"))
    mount(key=KEY, data=reply, on_mail_change=lambda: None)


def _follow_link(project: Project, session: MapSession, link: dict[str, Any] | None) -> None:
    """Streamlit may hand over the same mail again when the visitor comes back."""
    if link and link["uid"] != session.followed and link["page"] in LINKED_PAGES:
        session.followed = link["uid"]
        go(link["page"], project, **link["query"])
