"""Giving the rows of another file the project's clusters."""

import numpy as np
import pandas as pd
import streamlit as st

from pairloom.errors import InputError
from pairloom.exchange.rows import current
from pairloom.project import Snapshot
from pairloom.ui.export.files import row_downloads, table_height
from pairloom.ui.frame import Visit
from pairloom.ui.home.upload import Upload, reading_options, uploader
from pairloom.ui.state import remember
from pairloom.ui.text import counted, plain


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
        if new := upload.read():
            source, snapshot = current(visit.project)
            try:
                with st.spinner("Finding each row's cluster"):
                    predicted = snapshot.predict(source.features().transform(new))
            except InputError as error:
                st.error(plain(error))
            else:
                st.caption(plain(" ".join([f"{new.name}, with clusters added.", *new.notes])))
                row_downloads(visit, new)
                with preview:
                    _summary(snapshot, *predicted)
        reading_options(upload)
        st.button(
            "Use another file",
            type="tertiary",
            icon=":material/arrow_back:",
            on_click=upload.discard,
        )


def _summary(snapshot: Snapshot, labels: np.ndarray, confidence: np.ndarray) -> None:
    by_cluster = pd.Series(confidence).groupby(labels).agg(["size", "mean"])
    summary = {
        "Cluster": [snapshot.name_of(cluster) for cluster in by_cluster.index],
        "Rows": by_cluster["size"],
        "Mean confidence": by_cluster["mean"],
    }
    st.caption(f"Where the {counted(len(labels), 'new row')} fall")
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
