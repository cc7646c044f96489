"""A page's heading, styles, page chooser and empty state."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from pairloom.project import Snapshot
from pairloom.ui.frame import Visit
from pairloom.ui.markup import tag
from pairloom.ui.page_parts.dialog import Dialog
from pairloom.ui.page_parts.saving import report_back, undo_and_redo
from pairloom.ui.state import widget_value

POLL_SECONDS = 3  # each poll costs 2 to 3 kB of Streamlit's own


def heading(visit: Visit, snapshot: Snapshot, title: str, summary: str) -> None:
    """Draw the title with undo and redo, and rerun the page whenever anyone edits the project."""
    with st.container(key="review-heading", horizontal=True, vertical_alignment="center"):
        st.html(tag("div.review-title", tag("h1", title), tag("span.muted", summary)))
        undo_and_redo(visit)
    with st.container(key="review-unseen"):
        Dialog.start_run()
        _follow(visit, snapshot.revision)
    report_back()


def load_styles(*sheets: Path) -> None:
    for sheet in (Path(__file__).with_name("page_parts.css"), *sheets):
        st.html(sheet)


def current_page(n_items: int, per_page: int, key: str) -> tuple[slice, Callable[[], object]]:
    """Return the items to show, and a function that draws the page chooser."""
    n_pages, chooser = max(-(-n_items // per_page), 1), f"page:{key}"
    page = min(widget_value(chooser, 1), n_pages)

    def draw() -> None:
        if n_pages > 1:
            with st.container(horizontal=True, horizontal_alignment="center"):
                st.pagination(n_pages, default=page, key=chooser)

    return slice((page - 1) * per_page, page * per_page), draw


def empty_state(title: str, advice: str) -> None:
    st.html(tag("div.review-empty", tag("strong", title), tag("p.muted", advice)))


@st.fragment(run_every=POLL_SECONDS)
def _follow(visit: Visit, shown: int) -> None:
    # A rerun draws an open dialog afresh, without what is being typed in it.
    if visit.project.revision != shown and not Dialog.is_showing():
        st.rerun()
