"""What every page does first: sign-in, the open project and the top bar."""

from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path
from typing import NoReturn

import streamlit as st

from pairloom.errors import InputError
from pairloom.project import Library, Project
from pairloom.ui.access import Visitor, account_menu, admit
from pairloom.ui.text import plain

HERE = Path(__file__).parent
HOME = "app.py"
PAGES = ("Map", "Clusters", "Pairs", "Progress", "Encoder", "Data", "Export")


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
        return self.library.open(self.project_id)


def frame(title: str, needs_project: bool = True) -> Visit:
    """Start a page. The script stops here unless the visitor may go on and the project is ready."""
    st.set_page_config(f"{title} · Pairloom", (HERE / "logo.svg").read_text(), layout="wide")
    st.html(_styles())
    visitor = admit()
    visit = Visit(visitor, st.query_params.get("project", ""))
    project, problem = None, "Open an example or a file of your own to get started."
    try:
        project = visit.project if visit.project_id else None
    except InputError as error:
        problem = str(error)
    _top_bar(title, project, visitor)

    # Always there, because an element that appears above the map would remount it.
    notice = st.empty()
    if needs_project and project and not project.is_prepared:
        try:
            notice.progress(0.0, "Opening the project")
            project.prepare(lambda share, words: _show_progress(notice, share, words))
            notice.empty()
        except InputError as error:
            project, problem = None, str(error)
    if needs_project and not project:
        (notice.error if visit.project_id else notice.info)(plain(problem))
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
def _styles() -> str:
    return f"<style>{''.join(path.read_text('utf-8') for path in HERE.glob('*.css'))}</style>"


def _script(page: str) -> str:
    return HOME if page.lower() == "home" else f"pages/{page.lower()}.py"


def _show_progress(notice: st.delta_generator.DeltaGenerator, share: float, words: str) -> None:
    notice.progress(min(max(share, 0.0), 1.0), plain(words))


def _top_bar(title: str, project: Project | None, visitor: Visitor) -> None:
    query = {"project": project.id} if project else None
    with st.container(key="top-bar", horizontal=True, vertical_alignment="center", gap=None):
        with st.container(key="brand", width="content"):
            st.page_link(HOME, label="Pairloom", query_params=query, help="Examples and projects")
        for page in PAGES if project else ():
            with st.container(key="here" if page == title else None, width="content"):
                st.page_link(_script(page), label=page, query_params=query)
        st.html(f'<div class="project-name">{escape(project.name) if project else ""}</div>')
        account_menu(visitor)
