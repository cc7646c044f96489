"""What every page does first: sign-in, the open project and the top bar."""

import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pairloom.errors import InputError
from pairloom.project import Commands, Library, Project, StorageError
from pairloom.ui.access import Visitor, account_menu, admit
from pairloom.ui.goal import goal_strip
from pairloom.ui.inside import outermost, take_in_work, way_back, what_returns
from pairloom.ui.text import counted, describe, plain
from pairloom.ui.unsaved import unsaved
from pairloom.ui.web_modules import styles_in

HERE = Path(__file__).parent
HOME = "app.py"
MENUS = {
    "job": ("Map", "Review", "Clusters", "Rows", "Progress", "Export"),
    "depth": ("Compare", "Pairs", "Encoder", "Data"),
}
"""The steps of the job in their order, then the pages that most visits do not need."""
GLANCE_SECONDS, UNDO_AFTER_SECONDS, RETRY_SECONDS = 0.25, 2, 2
READ_ONLY = "This project's file, or its folder, is read-only, so changes cannot be saved."


@dataclass(frozen=True)
class Visit:
    """Fragments rerun without `frame`, so each property checks the visitor's sign-in anew."""

    visitor: Visitor
    project_id: str

    @property
    def author(self) -> str:
        return self.visitor.author

    @property
    def library(self) -> Library:
        return self.visitor.library

    @property
    def demo(self) -> bool:
        return self.visitor.demo

    @property
    def project(self) -> Project:
        """Looked up each time, so that an idle browser tab keeps no project in memory."""
        try:
            return self.library.open(self.project_id)
        except StorageError:
            if get_script_run_ctx(suppress_warning=True) and not unsaved(self.project_id).saving:
                st.rerun()  # `frame` says what is wrong
            raise

    @property
    def commands(self) -> Commands:
        return Commands(self.project, self.author)


def frame(title: str, needs_project: bool = True, needs_clusters: bool = True) -> Visit:
    """Start a page. The script stops here unless the visitor may go on and the project is ready."""
    logo = (HERE / "logo.svg").read_text("utf-8")
    st.set_page_config(f"{title} · Pairloom", logo, layout="wide")
    st.html(styles_in(HERE))
    with st.container(key="scripts"):
        st.html(_scripts(), unsafe_allow_javascript=True)
    visitor = admit()
    visit = Visit(visitor, st.query_params.get("project", ""))
    project, problem = _open(visit)
    _top_bar(title, project, visitor)

    # Always there, because an element that appears above the map would remount it.
    notice = st.empty()
    if needs_project and not _is_ready(visit, notice, problem, needs_clusters):
        home_link()
        st.stop()
    return visit


def home_link() -> None:
    st.page_link(HOME, label="Go to the start page", icon=":material/arrow_back:")


def go(page: str, project: Project | None = None, **query: object) -> NoReturn:
    """Switch to "home", "map" or another page. It cannot be called from a widget's callback."""
    params = {"project": project.id, **query} if project else query
    st.switch_page(_script(page), query_params={key: str(value) for key, value in params.items()})


@cache
def _scripts() -> str:
    return f"<script>{{{(HERE / 'single_clicks.js').read_text('utf-8')}}}</script>"


def _script(page: str) -> str:
    return HOME if page.lower() == "home" else f"pages/{page.lower()}.py"


def _is_ready(visit: Visit, notice: DeltaGenerator, problem: str, needs_clusters: bool) -> bool:
    if not visit.project_id:
        notice.info("Open an example or a file of your own to get started.")
        return False
    if problem:
        with notice.container():
            st.error(plain(f"{problem} {_kept(visit)}"))
            _rerun_once(lambda: _open(visit)[0] is not None)
        return False
    unsaved(visit.project_id).retry()
    take_in_work(visit.library, visit.project, visit.author)
    if needs_clusters and not _wait_for_clusters(visit, notice):
        return False
    if needs_clusters and (upgraded := visit.project.take_notice()):
        notice.info(upgraded, icon=":material/update:")
    _warn_of_no_saving(visit, notice)
    return True


def _open(visit: Visit) -> tuple[Project | None, str]:
    try:
        return (visit.library.open(visit.project_id) if visit.project_id else None), ""
    except InputError as error:
        return None, str(error)


def _wait_for_clusters(visit: Visit, notice: DeltaGenerator) -> bool:
    """Show progress, and a way back if the engine is slow or fails. Tell whether it finished."""
    try:
        if not visit.project.prepare_within(GLANCE_SECONDS):
            box, offer_at = notice.container(), time.monotonic() + UNDO_AFTER_SECONDS
            bar = box.empty()

            def show(share: float, words: str) -> None:
                bar.progress(min(max(share, 0.0), 1.0), plain(words))

            while not visit.project.prepare_within(GLANCE_SECONDS, show):
                if time.monotonic() > offer_at:
                    offer_at = math.inf
                    with box:
                        _offer_undo(visit, "undo-while-waiting")
    except Exception as error:  # whatever the engine raises, the way back must be drawn
        cause = error if isinstance(error, InputError) else "The server's log has the details."
        if not isinstance(error, InputError):
            logging.getLogger(__name__).exception("The clustering failed")
        with notice.container():
            st.error(plain(f"The clusters could not be formed. {cause} Your work is saved."))
            with st.container(horizontal=True):
                _offer_undo(visit, "undo-after-failure")
                st.button("Try again")
        return False
    notice.empty()
    return True


def _offer_undo(visit: Visit, key: str) -> None:
    if edit := visit.project.next_undo(visit.author):
        st.button(
            f"Undo {describe(edit.kind)}",
            key=key,
            icon=":material/undo:",
            on_click=unsaved(visit.project_id).add,
            args=(lambda: visit.commands.undo(), "Undone."),
        )


def _warn_of_no_saving(visit: Visit, notice: DeltaGenerator) -> None:
    clicks = unsaved(visit.project_id)
    if clicks.actions or visit.project.read_only:
        problem = clicks.refusal if clicks.actions else READ_ONLY
        with notice.container():
            st.warning(plain(f"{problem} {_kept(visit)}"), icon=":material/lock:")
            _rerun_once(lambda: clicks.retry() and not visit.project.read_only)


def _kept(visit: Visit) -> str:
    if count := len(unsaved(visit.project_id).actions):
        return f"Keep this page open: {counted(count, 'change')} will be saved as soon as possible."
    return "Clicks that could not be saved wait in this tab until they can."


@st.fragment(run_every=RETRY_SECONDS)
def _rerun_once(resolved: Callable[[], bool]) -> None:
    if resolved():
        st.rerun()


def _top_bar(title: str, project: Project | None, visitor: Visitor) -> None:
    query = {"project": project.id} if project else None
    with st.container(key="top-bar", horizontal=True, vertical_alignment="center", gap=None):
        with st.container(key="brand", width="content"):
            st.page_link(HOME, label="Pairloom", query_params=query, help="Examples and projects")
        if project:
            _menu(title, project, visitor.library)
        if not (project and way_back(visitor.library, project)):
            st.html(f'<div class="project-name">{escape(project.name) if project else ""}</div>')
        account_menu(visitor)
    if project:
        goal_strip(project, HOME)
        what_returns(visitor.library, project)


def _menu(title: str, project: Project, library: Library) -> None:
    whole = outermost(library, project)
    with st.container(key="menu", horizontal=True, gap=None, width="content"):
        for name, pages in MENUS.items():
            with st.container(key=f"menu-{name}", horizontal=True, gap=None, width="content"):
                for page in pages:
                    with st.container(key="here" if page == title else None, width="content"):
                        query = {"project": whole if page == "Export" else project.id}
                        st.page_link(_script(page), label=page, query_params=query)
