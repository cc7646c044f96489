"""What replacing the data would do to the work so far, said before anything changes."""

import numpy as np
import streamlit as st

from pairloom.data import FEATURE_ROLES, Dataset, Schema
from pairloom.data.matching import Follow, Matching
from pairloom.data.wording import counted, listed, quoted
from pairloom.project import Pair, Project
from pairloom.project.carrying import corrected_rows
from pairloom.project.pairs import rows_of
from pairloom.ui.text import plain


def forecast(project: Project, dataset: Dataset, schema: Schema, key: str) -> Follow | None:
    """Draw the forecast. Return what the expert chose to go by, if there is a choice."""
    old, follow = project.source, None
    planned = project.plan_replacement(dataset, schema)
    if planned.matching.disputed:
        follow = _ask(planned.matching, key)
        if follow != planned.matching.follow:
            planned = project.plan_replacement(dataset, schema, follow)
    new, matching, stored = planned.source, planned.matching, project.clustering()
    renamed = project.ids_under(new)

    def usable(pairs: list[Pair]) -> int:
        ends = (renamed.get(end, end) for pair in pairs for end in (pair.a, pair.b))
        return int((rows_of(new.ids, ends).reshape(-1, 2) >= 0).all(axis=1).sum())

    kept = int(np.count_nonzero(matching.rows >= 0))
    how = f"by {listed([matching.column])}" if matching.follow == "id" else "by their content"
    lines = [
        f"{kept:,} of the {counted(len(old.ids), 'current row')} were found again, {how}; "
        f"{counted(dataset.n_rows - kept, 'row')} would be new."
    ]
    if not kept:
        lines.insert(0, "To keep the current rows too, choose Add as further rows. If you replace:")
    if corrected := len(corrected_rows(old, new)):
        lines.append(
            f"{counted(corrected, 'row')} would have other values in the compared columns."
        )
    if usable(stored.unmatched):
        lines.append("It brings back rows that some of your pairs are waiting for.")
    pairs = stored.pairs
    if lost := len(pairs) - usable(pairs):
        lines.append(
            f"{lost:,} of your {counted(len(pairs), 'pair')} would wait for their rows to return."
        )
    elif pairs:
        lines.append("All of your pairs still apply.")
    absent = [name for name in old.schema.columns(*FEATURE_ROLES) if name not in dataset.table]
    if old.dataset.vectors is not None and dataset.vectors is None:
        absent.insert(0, "the vectors")
    if absent:
        lines.append(f"The new file lacks {listed(absent)}, which the clusters were based on.")
    lines.append("The current data stays in the project, and Undo brings it back.")
    (st.warning if lost or absent or not kept else st.info)(plain(" ".join(lines)))
    return follow


def _ask(matching: Matching, key: str) -> Follow:
    column = quoted(str(matching.column))
    choices: dict[Follow, str] = {
        "content": f"The values: {column} was renumbered",
        "id": f"{column}: the values were corrected",
    }
    rows = counted(matching.disputed, "row")
    st.markdown(f"**{plain(f'For {rows}, {column} no longer goes with the same values.')}**")
    return st.radio(
        "What should your pairs and names follow?",
        list(choices),
        list(choices).index(matching.follow),
        lambda follow: plain(choices[follow]),
        key=f"follow-{key}-{matching.column}-{matching.follow}",
        horizontal=True,
    )
