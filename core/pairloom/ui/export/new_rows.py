"""Giving the rows of another file the project's clusters."""

import pandas as pd
import streamlit as st

from pairloom.errors import InputError
from pairloom.project.snapshot import Placement
from pairloom.ui.export.files import row_downloads, table_height
from pairloom.ui.frame import Visit
from pairloom.ui.home.upload import Upload, reading_options, uploader
from pairloom.ui.state import remember
from pairloom.ui.text import counted, for_browser, plain


@st.fragment
def label_new_file(visit: Visit) -> None:
    upload = remember(f"new-rows:{visit.project_id}", Upload)
    choice, preview = st.columns([2, 3], gap="medium")
    if not upload.paths:
        with choice:
            uploader(upload, "New rows, with the same columns")
            st.caption("Each row gets the cluster it fits best. The project does not change.")
        return
    with choice:
        if new := upload.read(like=visit.project.dataset):
            snapshot = visit.project.snapshot()
            try:
                with st.spinner("Finding each row's cluster"):
                    placed = snapshot.place(new)
            except InputError as error:
                st.error(plain(error))
            else:
                notes = map(for_browser, new.notes)
                st.caption(plain(" ".join([f"{new.name}, with clusters added.", *notes])))
                row_downloads(visit, new)
                with preview:
                    _summary(placed)
        reading_options(upload)
        st.button(
            "Use another file",
            type="tertiary",
            icon=":material/arrow_back:",
            on_click=upload.discard,
        )


def _summary(placed: Placement) -> None:
    groups = [placed.blank, placed.labels, pd.Series(placed.names)]
    by_cluster = pd.Series(placed.confidence).groupby(groups).agg(["size", "mean"])
    summary = {
        "Cluster": by_cluster.index.get_level_values(-1),
        "Rows": by_cluster["size"],
        "Mean confidence": by_cluster["mean"],
    }
    n_novel = 0 if placed.novel is None else int(placed.novel.sum())
    unlike = f". Unlike any cluster, and marked as novel in the download: {n_novel:,}"
    st.caption(f"Where the {counted(len(placed.labels), 'new row')} fall{unlike * bool(n_novel)}")
    st.dataframe(
        pd.DataFrame(summary),
        column_config={
            "Mean confidence": st.column_config.ProgressColumn(
                format="percent", min_value=0, max_value=1
            )
        },
        hide_index=True,
        height=table_height(len(by_cluster)),
    )
