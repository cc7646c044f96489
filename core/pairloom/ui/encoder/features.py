"""Making the codes the project's features, and going back."""

from typing import Any

import streamlit as st

from pairloom.encode.summary import Summary
from pairloom.ui.encoder.work import use_codes
from pairloom.ui.frame import Visit
from pairloom.ui.home.preview import progress_bar
from pairloom.ui.markup import tag
from pairloom.ui.review import save

EFFECT = (
    "The map and the unnamed clusters are made afresh from the codes, and new rows get codes too."
    " Names, labels, locks and pairs hold. Undo takes it back."
)


def use_button(visit: Visit, summary: Summary) -> None:
    if visit.project.schema.codes == summary.parameters:
        return
    helps = summary.outcome == "wins" and not summary.respects_pairs
    plain = " These codes are made without your pairs." * summary.respects_pairs
    kind: Any = "primary" if helps else "secondary"
    if st.button("Use the codes as features", type=kind, help=EFFECT + plain):
        _switch(visit, summary.parameters, "Rows are now compared by their codes.")


def codes_in_use(visit: Visit) -> None:
    if visit.project.schema.codes is None:
        return
    with st.container(horizontal=True, vertical_alignment="center", key="codes-in-use"):
        st.html(tag("p", "The map and the clusters now compare rows by their codes."))
        if st.button("Go back to the original features", type="tertiary"):
            _switch(visit, None, "Rows are compared by their original features again.")


def _switch(visit: Visit, parameters: dict[str, Any] | None, news: str) -> None:
    progress = progress_bar()
    save(visit, lambda do: use_codes(do, parameters, progress), news)
    st.rerun()
