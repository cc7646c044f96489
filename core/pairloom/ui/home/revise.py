"""The Data page: what was done to the data, other roles, and a corrected file."""

import streamlit as st

from pairloom.data import Dataset, Schema, carry_over
from pairloom.data.matching import Follow
from pairloom.data.wording import counted, listed
from pairloom.errors import InputError
from pairloom.exchange.pairs import stored_pairs
from pairloom.project import Project
from pairloom.project.pairs import rows_of
from pairloom.project.pictures import with_kept_pictures
from pairloom.project.source import Source
from pairloom.ui.columns import RoleForm, role_form
from pairloom.ui.frame import Visit
from pairloom.ui.home import preview
from pairloom.ui.home.confirm import review
from pairloom.ui.home.forecast import forecast
from pairloom.ui.home.upload import Upload, reading_options, uploader
from pairloom.ui.review import report_back, undo_and_redo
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
            st.markdown("#### Replace the data")
            uploader(
                upload, "A corrected, re-sorted or longer file. Pairs and names follow their rows."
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
    if apply and _saved(visit, source.dataset, schema):
        st.rerun()


def _saved(visit: Visit, dataset: Dataset, schema: Schema, follow: Follow | None = None) -> bool:
    try:
        with st.spinner("Saving"):
            visit.project.replace_data(
                dataset, schema, visit.author, preview.progress_bar(), follow
            )
    except InputError as error:
        st.error(plain(error), icon=":material/error:")
        return False
    return True


def _replacement(visit: Visit, upload: Upload) -> None:
    project = visit.project
    dataset = upload.read(like=project.dataset)
    if dataset is None:
        st.subheader("This file needs a look")
        reading_options(upload)
        st.button("Keep the current data", icon=":material/arrow_back:", on_click=upload.discard)
        return
    pictured = with_kept_pictures(dataset, project.source)
    form = upload.form = upload.form or RoleForm(carry_over(project.schema, pictured))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        preview.heading(dataset)
        st.button("Keep the current data", on_click=upload.discard)
        confirmed = st.button("Replace the data", type="primary")
    status = st.container()
    follow = None

    def plan(schema: Schema) -> list[str]:
        nonlocal follow
        with status:
            follow = forecast(project, dataset, schema, upload.key)
        return []

    schema = review(upload, form, pictured, plan, None if confirmed else status)
    with status:
        if confirmed and _saved(visit, dataset, schema, follow):
            upload.discard()
            st.rerun()


def _unmatched(project: Project) -> None:
    pairs, anchors = stored_pairs(project).unmatched, project.state.names
    names = [name for name, ids in anchors.items() if rows_of(project.ids, ids).max() < 0]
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
