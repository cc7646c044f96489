"""Between an upload and its map: check the roles, and say how many clusters to look for."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pairloom.cluster.estimator import MAX_CLUSTERS
from pairloom.data import (
    Dataset,
    Role,
    Schema,
    assign_ids,
    build_features,
    column_codes,
    guess_schema,
)
from pairloom.data.models.catalogue import WORDS, ModelError
from pairloom.errors import InputError
from pairloom.project.library import SUFFIX
from pairloom.ui.columns import RoleForm, role_form
from pairloom.ui.frame import Visit, go
from pairloom.ui.home import preview
from pairloom.ui.home.upload import Upload, reading_options
from pairloom.ui.models import Offers, choices, preselected
from pairloom.ui.text import plain

INSTANT_CELLS = 1_000_000


def confirm_upload(visit: Visit, upload: Upload) -> None:
    if is_project(upload.paths[-1]):
        _adopt(visit, upload)
        return
    dataset = upload.read()
    if dataset is None:
        st.subheader("This file needs a look")
        reading_options(upload)
        st.button("Choose another file", icon=":material/arrow_back:", on_click=upload.discard)
        return
    form = upload.form = upload.form or _first_form(dataset)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        preview.heading(dataset)
        n_clusters = _cluster_count(form, dataset)
        st.button("Cancel", on_click=upload.discard)
        start = st.button(
            "Open the map", type="primary", icon=":material/arrow_forward:", icon_position="right"
        )
    start, form.submitted = start or form.submitted, False
    status = st.container()
    schema = review(
        upload, form, dataset, lambda schema: _plan(dataset, schema), None if start else status
    )
    if start:
        place = status.empty()
        try:
            with place.container(), st.spinner("Preparing the project"):
                project = visit.library.create(dataset, schema, n_clusters, preview.progress_bar())
        except InputError as error:
            with place.container():
                st.error(plain(error), icon=":material/error:")
                if isinstance(error, ModelError):
                    _offer_no_model(form, dataset)
            return
        upload.discard()
        go("map", project)


def review(
    upload: Upload,
    form: RoleForm,
    dataset: Dataset,
    plan: Callable[[Schema], list[str]],
    warnings: DeltaGenerator | None,
) -> Schema:
    """Draw the roles beside the rows as read, with what `plan` says will be done to them."""
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("#### Check what each column is for")
        schema = role_form(form, dataset)
    with right:
        st.markdown("#### The first rows, as read")
        try:
            preview.first_rows(dataset, schema)
            preview.report([*dataset.notes, *plan(schema)])
        except InputError as error:
            if warnings is not None:
                warnings.warning(plain(error), icon=":material/warning:")
        reading_options(upload)
    return schema


def _first_form(dataset: Dataset) -> RoleForm:
    offers = Offers()
    return RoleForm(preselected(dataset, guess_schema(dataset), offers), offers=offers)


def _offer_no_model(form: RoleForm, dataset: Dataset) -> None:
    for choice in choices(dataset, form.schema):
        label = f"{choice.label} {choice.options[choice.plain].lower()} instead"
        st.button(label, on_click=form.open_without_model, args=(choice,))


def is_project(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == SUFFIX or file.read(6) == b"SQLite"


def _adopt(visit: Visit, upload: Upload) -> None:
    try:
        with st.spinner("Opening the project"):
            project = visit.library.adopt(
                upload.paths[-1], own_disk=not visit.visitor.on_shared_server
            )
    except InputError as error:
        st.error(plain(error), icon=":material/error:")
        st.button("Choose another file", icon=":material/arrow_back:", on_click=upload.discard)
        return
    upload.discard()
    go("map", project)


def _cluster_count(form: RoleForm, dataset: Dataset) -> int | str:
    """Offer as many clusters as there are known labels, and otherwise let the engine decide."""
    label, most = form.schema.label_column, min(dataset.n_rows, MAX_CLUSTERS)
    known = len(column_codes(dataset, label)[1]) if label else 0
    default = known if 1 < known <= most else None
    # A field that starts with a number cannot be emptied.
    automatic = default is not None and st.toggle("Automatic", key=f"automatic-{form.name}")
    count = st.number_input(
        "Clusters",
        min_value=1,
        max_value=most,
        value=None if automatic else default,
        placeholder="Automatic",
        help="How many to look for. You can change it on the map at any time.",
        disabled=automatic,
        key=f"cluster-count-{form.name}-{automatic}-{default}",
        width=170,
    )
    return count or "auto"


def _plan(dataset: Dataset, schema: Schema) -> list[str]:
    """Say what will be done with these roles, when finding out takes no time."""
    schema.check(dataset)
    cells = dataset.table.size + (0 if dataset.vectors is None else dataset.vectors.size)
    texts = bool(schema.columns(Role.TEXT))
    slow = dataset.images or (texts and (schema.text_model != WORDS or dataset.n_rows > 20_000))
    if slow or cells > INSTANT_CELLS:
        return []
    assign_ids(dataset, schema)
    return build_features(dataset, schema).report
