"""Who is visiting, and which projects they may see."""

import os
import secrets
import threading
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from pairloom.data.models.catalogue import serve_others
from pairloom.errors import InputError
from pairloom.project import Library, home
from pairloom.project.jobs import warm_up
from pairloom.project.served import served_library
from pairloom.ui.access import cookies, gates, settings
from pairloom.ui.access.demo import Sandboxes
from pairloom.ui.access.gates import follow_password
from pairloom.ui.text import plain

__all__ = ["Visitor", "account_menu", "admit", "follow_password"]

WATCH_SECONDS = 5

_shelves_by_home: dict[Path, tuple[Library, Sandboxes]] = {}
_shelves_lock = threading.Lock()


@dataclass(frozen=True)
class Visitor:
    """Someone who has been let in.

    Fragments and callbacks run without `admit`, so each use of `author` or `library` checks anew.
    """

    identity: gates.Identity
    _library: Library
    _sandboxes: Sandboxes | None = None

    @property
    def author(self) -> str:
        self.check()
        return self.identity.name

    @property
    def library(self) -> Library:
        self.check()
        return self._library

    @property
    def demo(self) -> bool:
        return self._sandboxes is not None

    @property
    def on_shared_server(self) -> bool:
        """Whether the server may be someone else's, so that its disk is not the visitor's."""
        return self.demo or self.identity.sign_out is not None

    def check(self) -> None:
        """Go back through `admit` if the sign-in has ended or the demo's copy is gone."""
        usable = self._sandboxes is None or self._sandboxes.usable(self._library)
        if not (usable and self.identity.valid()):
            st.rerun()
            # Reached only outside a script's thread, as in a deferred download.
            raise InputError("This visit has ended. Reload the page.")


def admit() -> Visitor:
    """Return the visitor, or draw the sign-in and stop the script."""
    identity = gates.identify()
    serve_others(settings.is_demo() or identity.sign_out is not None)
    warm_up()
    stored, sandboxes = _shelves()
    visitor = (
        _demo_visitor(identity, sandboxes) if settings.is_demo() else Visitor(identity, stored)
    )
    _go_to_wanted_project()
    cookies.send()
    return visitor


def account_menu(visitor: Visitor) -> None:
    """Draw the visitor's name, opening on ways to change it, sign out and reset the demo."""
    identity = visitor.identity
    label = plain(identity.name if len(identity.name) <= 24 else identity.name[:23] + "…")
    menu = st.popover(label, icon=":material/account_circle:", type="tertiary", key="account")
    with menu.container(width=290):
        if identity.can_rename:
            _name_form(identity.name)
        else:
            st.text(f"Signed in as {identity.name}")
        if visitor.demo:
            st.caption("This demo is your own copy. No one else sees your answers.")
            _reset_button(visitor)
        if identity.sign_out:
            st.button("Sign out", on_click=identity.sign_out, width="stretch")
            _watch(identity)


@st.fragment(run_every=WATCH_SECONDS)
def _watch(identity: gates.Identity) -> None:
    """Take the page away once its sign-in has ended, even if no one touches it."""
    if not identity.valid():
        st.rerun()


def _name_form(name: str) -> None:
    with st.form("account-name", border=False):
        typed = st.text_input("Your name", name, max_chars=gates.MAX_NAME)
        st.caption("Shown beside your answers. Undo takes back only those under this name.")
        if st.form_submit_button("Change name", width="stretch"):
            try:
                gates.choose_name(typed)
            except InputError as error:
                st.error(str(error))
            else:
                st.rerun()


def _reset_button(visitor: Visitor) -> None:
    if visitor._sandboxes and st.button("Start the demo again", width="stretch"):
        visitor._sandboxes.reset(visitor._library)
        st.switch_page("app.py")


def _demo_visitor(identity: gates.Identity, sandboxes: Sandboxes) -> Visitor:
    if not cookies.read("demo"):
        cookies.write("demo", secrets.token_urlsafe(32))
    try:
        visitor = Visitor(identity, sandboxes.library(cookies.read("demo")), sandboxes)
    except InputError as error:
        with gates.notice("The demo is busy"):
            st.write(str(error))
    if not sandboxes.usable(visitor._library):
        with gates.notice("Your copy of the demo is full"):
            _reset_button(visitor)
    return visitor


def _go_to_wanted_project() -> None:
    """Once only, show the project of `pairloom open`, or of a link that led to a sign-in."""
    wanted = os.environ.pop("PAIRLOOM_START_PROJECT", "")
    if cookies.read("wanted"):
        wanted = cookies.read("wanted")
        cookies.write("wanted", "")
    if wanted and not st.query_params:
        st.switch_page("pages/map.py", query_params={"project": wanted})


def _shelves() -> tuple[Library, Sandboxes]:
    """The stored projects and the demo's copies.

    Not in Streamlit's cache, which can be cleared: a project must be open only once.
    """
    folder = home()
    with _shelves_lock:
        if folder not in _shelves_by_home:
            library = served_library(folder)
            _shelves_by_home[folder] = library, Sandboxes(folder / "demo", library.cache)
        return _shelves_by_home[folder]
