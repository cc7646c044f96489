"""What the Clusters, Pairs and Progress pages share: heading, undo, saving and staying current."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import streamlit as st

from pairloom.errors import InputError
from pairloom.project import Commands, Snapshot, StorageError
from pairloom.project.pairs import ConflictError
from pairloom.ui.frame import Visit
from pairloom.ui.markup import tag
from pairloom.ui.row_words import in_words
from pairloom.ui.state import forget, remember, widget_value
from pairloom.ui.text import describe, plain
from pairloom.ui.unsaved import unsaved

POLL_SECONDS = 3  # each poll costs 2 to 3 kB of Streamlit's own


@dataclass
class Feedback:
    """What to tell the visitor on the next run."""

    news: str = ""
    trouble: str = ""
    refusals: int = 0


def feedback() -> Feedback:
    return remember("feedback", Feedback)


def attempt(action: Callable[[], object], news: str = "") -> None:
    """Do something to the project, and have the page say how it went."""
    clicks = unsaved(st.query_params.get("project", ""))
    clicks.add(action, news)
    try:
        feedback().news = clicks.save()
    except StorageError:
        pass  # it waits, and `frame` says so
    except InputError as error:
        feedback().trouble = str(error)
        feedback().refusals += 1


def save(visit: Visit, command: Callable[[Commands], object], news: str = "") -> None:
    def act() -> None:
        try:
            command(visit.commands)
        except ConflictError as error:
            raise InputError(in_words(visit.project, error)) from error

    attempt(act, news)


def heading(visit: Visit, snapshot: Snapshot, title: str, summary: str) -> None:
    """Draw the title with undo and redo, and rerun the page whenever anyone edits the project."""
    with st.container(key="review-heading", horizontal=True, vertical_alignment="center"):
        st.html(tag("div.review-title", tag("h1", title), tag("span.muted", summary)))
        undo_and_redo(visit)
    with st.container(key="review-unseen"):
        _dialog().pop("drawn", None)
        _follow(visit, snapshot.revision)
    report_back()


def undo_and_redo(visit: Visit) -> None:
    project = visit.project
    for word, done, edit, step in [
        ("Undo", "Undid", project.next_undo(visit.author), Commands.undo),
        ("Redo", "Redid", project.next_redo(visit.author), Commands.redo),
    ]:
        what = describe(edit.kind) if edit else ""
        st.button(
            word,
            help=f"{word} {what}" if edit else None,
            icon=f":material/{word.lower()}:",
            disabled=not edit,
            key=word.lower(),
            on_click=save,
            args=(visit, step, f"{done} {what}."),
        )


def report_back() -> None:
    """Say how the last action went."""
    told = feedback()
    if told.trouble:
        st.toast(plain(told.trouble), icon=":material/error:", duration="long")
    elif told.news:
        st.toast(plain(told.news), icon=":material/check:")
    told.news = told.trouble = ""


def load_styles(*sheets: Path) -> None:
    for sheet in (Path(__file__).with_name("review.css"), *sheets):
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


class Dialog:
    """A dialog that stays open through reruns. The page behind it waits until it closes."""

    def __init__(self, title: str, width: Literal["small", "medium", "large"] = "small") -> None:
        self.title, self.width = title, width

    def open(self, visit: Visit, subject: object) -> None:
        _dialog().update(title=self.title, project=visit.project_id, subject=subject)

    def close(self) -> None:
        forget("dialog")

    def draw(self, visit: Visit, body: Callable[[Visit, Any], None]) -> None:
        held = _dialog()
        if (held.get("title"), held.get("project")) == (self.title, visit.project_id):
            held["drawn"] = True
            dialog = st.dialog(self.title, width=self.width, on_dismiss=self.close)
            dialog(body)(visit, held["subject"])


def _dialog() -> dict[str, Any]:
    return remember("dialog", dict)


@st.fragment(run_every=POLL_SECONDS)
def _follow(visit: Visit, shown: int) -> None:
    # A rerun draws an open dialog afresh, without what is being typed in it.
    if visit.project.revision != shown and "drawn" not in _dialog():
        st.rerun()
