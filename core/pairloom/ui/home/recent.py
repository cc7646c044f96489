"""The list of saved projects."""

from datetime import UTC, datetime
from html import escape
from typing import Any

import streamlit as st

from pairloom.data.wording import counted
from pairloom.errors import InputError
from pairloom.project.library import Listing
from pairloom.ui.frame import Visit, go
from pairloom.ui.page_parts import current_page
from pairloom.ui.text import plain

SEARCH_FROM, PER_PAGE = 9, 50
UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


def recent_projects(visit: Visit, listings: list[Listing]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.markdown("#### Carry on where you left off")
        wanted = ""
        if len(listings) >= SEARCH_FROM:
            hint = f"Search {len(listings)} projects"
            wanted = st.text_input(
                hint, placeholder=hint, label_visibility="collapsed", key="find-project", width=260
            )
    found = [listing for listing in listings if wanted.casefold() in listing.name.casefold()]
    part, page_chooser = current_page(len(found), PER_PAGE, f"projects {wanted}")
    with st.container(key="recent", gap=None):
        for listing in found[part]:
            _row(visit, listing)
    page_chooser()
    if not found:
        st.caption("No project has that in its name.")


def _row(visit: Visit, listing: Listing) -> None:
    about = (
        listing.problem or f"{counted(listing.n_rows, 'row')} · edited {_ago(listing.edited_at)}"
    )
    with st.container(horizontal=True, vertical_alignment="center", key=f"project-{listing.id}"):
        st.html(
            f'<div class="listing"><b>{escape(listing.name)}</b><span>{escape(about)}</span></div>'
        )
        if st.button("Open", key=f"open-{listing.id}", disabled=bool(listing.problem)):
            _open(visit, listing)
        renaming: dict[str, Any] = {
            "type": "tertiary",
            "icon": ":material/edit:",
            "disabled": bool(listing.problem),
        }
        if st.button("Rename", key=f"rename-{listing.id}", **renaming):
            _rename(visit, listing)
        if st.button(
            "Delete", key=f"delete-{listing.id}", type="tertiary", icon=":material/delete:"
        ):
            _confirm_deletion(visit, listing)


def _open(visit: Visit, listing: Listing) -> None:
    try:
        project = visit.library.open(listing.id)
    except InputError as error:
        st.error(plain(error))
    else:
        go("map", project)


@st.dialog("Rename this project")
def _rename(visit: Visit, listing: Listing) -> None:
    with st.form(f"rename-form-{listing.id}", border=False):
        name = st.text_input("Project name", listing.name, autocomplete="off")
        if st.form_submit_button("Save", type="primary"):
            try:
                visit.library.open(listing.id).rename(name)
            except InputError as error:
                st.error(plain(error))
            else:
                st.rerun()


@st.dialog("Delete this project?")
def _confirm_deletion(visit: Visit, listing: Listing) -> None:
    st.markdown(
        f"**{plain(listing.name)}** will be deleted for everyone, with its pairs and names. "
        "This cannot be undone. Your original file is not touched."
    )
    with st.container(horizontal=True, horizontal_alignment="right"):
        if st.button("Keep it"):
            st.rerun()
        if st.button("Delete the project", type="primary"):
            try:
                visit.library.delete(listing.id)
            except InputError as error:
                st.error(plain(error))
            else:
                go("home")


def _ago(moment: str) -> str:
    try:
        seconds = (datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds()
    except (TypeError, ValueError):  # a project file from elsewhere may say anything
        return "earlier"
    for unit, length in UNITS:
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"
