"""The Data page: what was done to the data, other roles, and a corrected file."""

from collections.abc import Callable

import streamlit as st

from pairloom.data import Schema, carry_over
from pairloom.data.wording import counted, listed
from pairloom.errors import InputError
from pairloom.numeric.progress import Progress
from pairloom.project import Commands, Project
from pairloom.project.pictures import with_kept_pictures
from pairloom.project.source import Source
from pairloom.ui.columns import RoleForm, role_form
from pairloom.ui.frame import Visit
from pairloom.ui.home import preview
from pairloom.ui.home.confirm import review
from pairloom.ui.home.forecast import forecast
from pairloom.ui.home.upload import Upload, reading_options, uploader
from pairloom.ui.page_parts import feedback, report_back, undo_and_redo
from pairloom.ui.state import remember
from pairloom.ui.text import plain


def data_page(visit: Visit) -> None:
    preview.styles()
    project = visit.project
    upload = remember(f"replacement-{project.id}", Upload)
    if upload.paths and not visit.demo:
        _replacement(visit, upload)
        return
    source = project.source
    with st.container(horizontal=True, vertical_alignment="center"):
        preview.heading(source.dataset)
        undo_and_redo(visit)
    report_back()
    _unmatched(project)
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("#### What each column is for")
        _roles(visit, source)
        if not visit.demo:
            st.markdown("#### Replace the data, or add rows")
            uploader(
                upload,
                "A corrected or re-sorted file, or further rows. Your work follows its rows.",
            )
    with right:
        st.markdown("#### The first rows")
        preview.first_rows(source.dataset, source.schema)
        st.markdown("#### What was done")
        with st.spinner("Going through the columns"):
            try:
                preview.report([*source.dataset.notes, *source.features().report])
            except InputError as error:
                st.error(plain(error))


def _roles(visit: Visit, source: Source) -> None:
    forms: dict[str, RoleForm] = remember("role-form", dict)
    if source.key not in forms:
        forms.clear()
    form = forms.setdefault(source.key, RoleForm(source.schema))
    schema = role_form(form, source.dataset, may_download=not visit.demo)
    unchanged = schema == source.schema
    with st.container(horizontal=True, vertical_alignment="center"):
        apply = st.button("Apply and re-cluster", type="primary", disabled=unchanged)
        st.button("Reset", disabled=unchanged, on_click=forms.clear)
        st.caption("Your pairs and names are kept.")
    if apply and _saved(visit, lambda do, bar: do.replace(source.dataset, schema, bar), ""):
        st.rerun()


def _saved(visit: Visit, command: Callable[[Commands, Progress], None], news: str) -> bool:
    place = st.empty()
    try:
        with place.container(), st.spinner("Saving"):
            command(visit.commands, preview.progress_bar())
    except InputError as error:
        place.error(plain(error), icon=":material/error:")
        return False
    feedback().news = news
    return True


def _replacement(visit: Visit, upload: Upload) -> None:
    project = visit.project
    dataset = upload.read(like=project.dataset)
    if dataset is None:
        st.subheader("This file needs a look")
        reading_options(upload)
        st.button("Keep the current data", icon=":material/arrow_back:", on_click=upload.discard)
        return
    project.source.lend_embeddings(dataset)
    pictured = with_kept_pictures(dataset, project.source)
    form = upload.form = upload.form or RoleForm(carry_over(project.schema, pictured))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        preview.heading(dataset)
        st.button("Keep the current data", on_click=upload.discard)
        adding = st.button("Add as further rows")
        confirmed = st.button("Replace the data", type="primary")
    status = st.container()
    news = f"Added {counted(dataset.n_rows, 'row')}. The map marks them as new."
    with status:
        if adding and _saved(visit, lambda do, bar: do.append(dataset, bar), news):
            upload.discard()
            st.rerun()
    follow = None

    def plan(schema: Schema) -> list[str]:
        nonlocal follow
        with status:
            follow = forecast(project, dataset, schema, upload.key)
        return []

    schema = review(upload, form, pictured, plan, None if confirmed else status)
    with status:
        news = f"The data is now that of {dataset.name}."
        if confirmed and _saved(
            visit, lambda do, bar: do.replace(dataset, schema, bar, follow), news
        ):
            upload.discard()
            st.rerun()


def _unmatched(project: Project) -> None:
    now = project.clustering()
    pairs, names = now.unmatched, now.waiting_names
    waiting = [
        counted(len(found), noun) for found, noun in ((pairs, "pair"), (names, "name")) if found
    ]
    if not waiting:
        return
    with st.expander(
        f"No longer matching any row: {' and '.join(waiting)}", True, icon=":material/link_off:"
    ):
        st.caption("Nothing was thrown away. They apply again as soon as their rows are back.")
        if names:
            st.text(f"Names: {listed(names, 20)}")
        rows = [
            {
                "First row": pair.a,
                "Second row": pair.b,
                "Pair": "Must-link" if pair.same else "Cannot-link",
                "Not in the data": ", ".join(
                    id for id, row in ((pair.a, pair.row_a), (pair.b, pair.row_b)) if row < 0
                ),
                "By": pair.author,
            }
            for pair in pairs
        ]
        if rows:
            st.dataframe(rows, hide_index=True, height=min(len(rows) * 28 + 37, 200), row_height=28)
