"""The component behind the Review and Rows pages: Python draws it, and the browser posts events."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from pairloom.ui.frame import Visit, go
from pairloom.ui.sheet.exchange import Exchange, Page
from pairloom.ui.state import forget, remember, widget_value
from pairloom.ui.web_modules import component

WEB = Path(__file__).with_name("web")


def show_sheet(visit: Visit, name: str, make_page: Callable[[], Page]) -> None:
    def start() -> Exchange:
        return Exchange(visit.project_id, name, make_page())

    key = f"sheet-{name}"
    if remember(key, start).project_id != visit.project_id:
        forget(key)
    exchange = remember(key, start)
    asked = [each for each in exchange.page.LINK_KEYS if each in st.query_params]
    if asked:
        exchange.follow_link({each: st.query_params.pop(each) for each in asked})
    _answer(visit, exchange, key, component("pairloom_sheet", WEB, "sheet.js"))


@st.fragment
def _answer(visit: Visit, exchange: Exchange, key: str, mount: Any) -> None:
    """Only this reruns on a click."""
    mail = (widget_value(key) or {}).get("mail") or {}
    reply = exchange.respond(visit.project, visit.author, mail)
    if reply is None:
        st.rerun()  # `frame` waits for the engine, with undo at hand
    if link := reply["leaving"]:
        go(link["page"], visit.project, **link.get("query", {}))
    mount(key=key, data=reply, on_mail_change=lambda: None)
