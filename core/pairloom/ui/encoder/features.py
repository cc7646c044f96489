"""Making the codes the project's features, and going back."""

from typing import Any

import streamlit as st

from pairloom.encode.summary import Summary
from pairloom.project import Snapshot
from pairloom.project.overlap import agreement
from pairloom.ui.encoder.work import use_codes
from pairloom.ui.frame import Visit
from pairloom.ui.home.preview import progress_bar
from pairloom.ui.markup import tag
from pairloom.ui.page_parts import save
from pairloom.ui.state import remember

EFFECT = (
    "The map and the unnamed clusters are made afresh from the codes, and new rows get codes too."
    " Names, labels, sign-offs and pairs hold. Even codes that score well here usually give worse"
    " clusters, so look them over: Undo takes it back."
)


def use_button(visit: Visit, summary: Summary) -> None:
    if visit.project.schema.codes == summary.parameters:
        return
    plain = " These codes are made without your pairs." * summary.respects_pairs
    if st.button("Compare rows by the codes", help=EFFECT + plain):
        _switch(visit, summary.parameters, "Rows are now compared by their codes.")


def codes_in_use(visit: Visit, snapshot: Snapshot) -> None:
    schema, words = (
        snapshot.source.schema,
        "The map and the clusters now compare rows by their codes.",
    )
    if schema.codes is None:
        return
    before, now = _matches_before().get((visit.project_id, schema.label_column)), _match(snapshot)
    if before is not None and now is not None:
        words += f" Their match with “{schema.label_column}” is {now:z.2f}; it was {before:z.2f}."
    with st.container(horizontal=True, vertical_alignment="center", key="codes-in-use"):
        st.html(tag("p", words))
        if st.button("Go back to the data as it was", type="tertiary"):
            _switch(visit, None, "Rows are compared by the data as it was again.")


def _switch(visit: Visit, parameters: dict[str, Any] | None, news: str) -> None:
    project, progress = visit.project, progress_bar()
    _matches_before()[project.id, project.schema.label_column] = _match(project.snapshot())
    save(visit, lambda do: use_codes(do, parameters, progress), news)
    st.rerun()


def _match(snapshot: Snapshot) -> float | None:
    truth = snapshot.source.truth
    return None if truth is None else agreement(snapshot.labels, truth)


def _matches_before() -> dict[tuple[str, str | None], float | None]:
    """By project and label column, the clusters' match just before this visitor's last switch."""
    return remember("matches before codes", dict)
