"""Making an edit from a button, and saying how it went."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from pairloom.errors import InputError
from pairloom.project import Commands, StorageError
from pairloom.project.pairs import ConflictError
from pairloom.ui.frame import Visit
from pairloom.ui.row_words import in_words
from pairloom.ui.state import remember
from pairloom.ui.text import describe, plain
from pairloom.ui.unsaved import unsaved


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
