"""Giving the rows of another file the project's clusters."""

from pathlib import Path

import numpy as np
import pandas as pd
import streamlit as st

from pairloom.data import Dataset, read_dataset
from pairloom.errors import InputError
from pairloom.exchange.rows import current
from pairloom.ui.export.files import read_uploads, row_downloads
from pairloom.ui.frame import Visit
from pairloom.ui.text import counted, plain


@st.fragment
def label_new_file(visit: Visit) -> None:
    source, snapshot = current(visit.project)
    choice, preview = st.columns([2, 3], gap="medium")
    with choice:
        uploads = [st.file_uploader("New rows, with the same columns", key="new-rows")]
        if source.dataset.vectors is not None and uploads[0]:
            uploads.append(st.file_uploader("Their metadata table (optional)", key="new-metadata"))

        def read(paths: list[Path]) -> tuple[Dataset, np.ndarray, np.ndarray]:
            new = read_dataset(paths[0], metadata=paths[1] if paths[1:] else None)
            return new, *snapshot.predict(source.features().transform(new))

        try:
            version = (visit.project_id, snapshot.revision)
            found = read_uploads("new-rows", [each for each in uploads if each], read, version)
        except InputError as error:
            st.error(plain(error))
            return
        if found is None:
            st.caption("Each row gets the cluster it fits best. The project does not change.")
            return
        new, labels, confidence = found
        for note in new.notes:
            st.caption(plain(note))
        row_downloads(visit, new)
    by_cluster = pd.Series(confidence).groupby(labels).agg(["size", "mean"])
    summary = {
        "Cluster": [snapshot.name_of(cluster) for cluster in by_cluster.index],
        "Rows": by_cluster["size"],
        "Mean confidence": by_cluster["mean"].map("{:.0%}".format),
    }
    preview.caption(f"Where the {counted(new.n_rows, 'new row')} fall")
    preview.dataframe(pd.DataFrame(summary), hide_index=True, height=215)
