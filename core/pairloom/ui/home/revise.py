"""The Data page: what was done to the data, other roles, and a corrected file."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from pairloom.data import FEATURE_ROLES, Dataset, Role, Schema, carry_over, with_departed
from pairloom.data.wording import counted, listed
from pairloom.errors import InputError
from pairloom.project import Project
from pairloom.project.source import Source
from pairloom.ui.columns import RoleForm, role_form
from pairloom.ui.frame import Visit
from pairloom.ui.home import preview
from pairloom.ui.home.confirm import review
from pairloom.ui.home.upload import Upload, reading_options, uploader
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
    preview.heading(source.dataset)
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


def _saved(visit: Visit, dataset: Dataset, schema: Schema) -> bool:
    try:
        with st.spinner("Saving"):
            visit.project.replace_data(
                dataset, schema, visit.author, progress=preview.progress_bar()
            )
    except InputError as error:
        st.error(plain(error), icon=":material/error:")
        return False
    return True


def _replacement(visit: Visit, upload: Upload) -> None:
    project, dataset = visit.project, upload.read()
    if dataset is None:
        st.subheader("This file needs a look")
        reading_options(upload)
        st.button("Keep the current data", icon=":material/arrow_back:", on_click=upload.discard)
        return
    if not dataset.images and project.schema.column(Role.IMAGE) in dataset.table:
        dataset = replace(dataset, images=project.dataset.images)
    form = upload.form = upload.form or RoleForm(carry_over(project.schema, dataset))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        preview.heading(dataset)
        st.button("Keep the current data", on_click=upload.discard)
        confirmed = st.button("Replace the data", type="primary")
    status = st.container()

    def plan(schema: Schema) -> list[str]:
        with status:
            _forecast(project, dataset, schema)
        return []

    schema = review(upload, form, dataset, plan, None if confirmed else status)
    with status:
        remembers = confirmed and not project.schema.id_column
        stored = with_departed(dataset, project.dataset, project.ids) if remembers else dataset
        if confirmed and _saved(visit, stored, schema):
            upload.discard()
            st.rerun()


def _forecast(project: Project, dataset: Dataset, schema: Schema) -> None:
    """Say what the replacement would do, since the rows it removes are not kept."""
    old = project.source
    new = Source.new(dataset, schema, old)
    renamed = new.new_ids_for(old, old.ids)
    kept = pd.Series(old.ids.map(lambda id: renamed[id]) if renamed else old.ids).isin(new.ids)
    pairs = project.snapshot().pairs
    lost = sum(not (kept[pair.row_a] and kept[pair.row_b]) for pair in pairs)
    how = f"by {listed([schema.id_column])}" if schema.id_column else "by their content"
    lines = [
        f"{kept.sum():,} of the {counted(len(kept), 'current row')} were found again, {how}; "
        f"{counted(dataset.n_rows - kept.sum(), 'row')} would be new."
    ]
    waiting = {end for pair in project.snapshot().unmatched for end in (pair.a, pair.b)}
    if new.ids.isin(waiting.difference(old.ids[kept.to_numpy()])).any():
        lines.append("It brings back rows that some of your pairs are waiting for.")
    if lost:
        lines.append(
            f"{lost:,} of your {counted(len(pairs), 'pair')} would wait for their rows to return."
        )
    elif pairs:
        lines.append("All of your pairs still apply.")
    absent = [
        column for column in old.schema.columns(*FEATURE_ROLES) if column not in dataset.table
    ]
    if old.dataset.vectors is not None and dataset.vectors is None:
        absent.insert(0, "the vectors")
    if absent:
        lines.append(f"The new file lacks {listed(absent)}, which the clusters were based on.")
    lines.append("Undo does not take a replacement back; loading the earlier file again does.")
    (st.warning if lost or absent or not kept.any() else st.info)(plain(" ".join(lines)))


def _unmatched(project: Project) -> None:
    snapshot = project.snapshot()
    names = [name for name, home in snapshot.name_homes.items() if home is None]
    waiting = [
        counted(len(found), noun)
        for found, noun in ((snapshot.unmatched, "pair"), (names, "name"))
        if found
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
            for pair in snapshot.unmatched
        ]
        if rows:
            st.dataframe(rows, hide_index=True, height=min(len(rows) * 28 + 37, 200), row_height=28)
