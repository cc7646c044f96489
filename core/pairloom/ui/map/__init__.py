"""The map page's one component: the map, its toolbar and the panel beside it."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from pairloom.errors import InputError
from pairloom.ui.frame import Visit, home_link
from pairloom.ui.map.desk import Desk
from pairloom.ui.map.reply import respond
from pairloom.ui.state import forget, remember, widget_value
from pairloom.ui.text import plain

WEB = Path(__file__).with_name("web")
KEY = "workbench"


def workbench(visit: Visit) -> None:
    if remember(KEY, Desk).project_id != visit.project_id:
        forget(KEY)
    desk = remember(KEY, lambda: Desk(visit.project_id))
    if wanted := {
        key: st.query_params.pop(key) for key in Desk.LINK_KEYS if key in st.query_params
    }:
        desk.jump_to(visit.project.snapshot(), wanted)
    mount = st.components.v2.component("pairloom_map", isolate_styles=False, **_sources())
    _exchange(visit, mount)


@st.fragment
def _exchange(visit: Visit, mount: Any) -> None:
    """Act on the browser's mail and answer it. Only this reruns on a click."""
    mail = (widget_value(KEY) or {}).get("mail")
    try:
        reply = respond(visit.project, visit.author, remember(KEY, Desk), mail, guided=visit.demo)
    except InputError as error:
        st.error(plain(error))
        home_link()
        return
    if reply is None:
        st.rerun()  # `frame` waits for the engine, with undo at hand
    mount(key=KEY, data=reply, on_mail_change=lambda: None)


@cache
def _sources() -> dict[str, Any]:
    """A component's script is a single module, so ours are joined, less their imports."""
    script = "\n".join(path.read_text("utf-8") for path in sorted(WEB.glob("*.js")))
    return {
        "js": re.sub(r"^import .*\n", "", script, flags=re.MULTILINE),
        "css": "\n".join(path.read_text("utf-8") for path in sorted(WEB.glob("*.css"))),
        "html": (WEB / "workbench.html").read_text("utf-8"),
    }
