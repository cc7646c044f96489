"""The codes and the diagnostics as files."""

import json
from typing import IO

import pandas as pd
import streamlit as st

from pairloom.encode.code_files import code_tables, write_npz
from pairloom.encode.study import Study
from pairloom.encode.summary import Summary
from pairloom.exchange.tables import write_table
from pairloom.project import Project
from pairloom.ui.export.files import download, stem
from pairloom.ui.frame import Visit

MAX_CSV_CELLS = 100_000_000  # a download is held in memory, and CSV spells out every zero


def download_menu(visit: Visit, summary: Summary, study: Study | None) -> None:
    name = stem(visit.project.name)

    def diagnostics(_: Project, file: IO[bytes]) -> None:
        file.write(json.dumps(summary.to_dict(), indent=1).encode())

    with st.popover("Download", icon=":material/download:"):
        if study:
            _codes(visit, name, study)
        else:
            st.caption("Press Encode to make the codes again.")
        download(
            visit, "Diagnostics (JSON)", f"{name}-diagnostics.json", diagnostics, type="tertiary"
        )


def _codes(visit: Visit, name: str, study: Study) -> None:
    ids = visit.project.ids  # those of the rows that were encoded, whatever happens to the data
    codes = study.runs, study.n_clusters, ids
    too_big = study.runs.size * study.n_clusters > MAX_CSV_CELLS
    download(
        visit,
        "Encoding with ids (CSV)",
        f"{name}-encoding.csv",
        lambda _, file: write_table(code_tables(*codes), file),
        type="tertiary",
        disabled=too_big,
        help="Too large for a CSV download. Choose Parquet or npz." if too_big else None,
    )
    for label, file_name, write in [
        (
            "Encoding with ids (Parquet)",
            "encoding.parquet",
            lambda _, file: write_table(code_tables(*codes), file, "parquet"),
        ),
        ("Encoding, sparse (npz)", "encoding.npz", lambda _, file: write_npz(*codes, file)),
        (
            "Each row's stability (CSV)",
            "stability.csv",
            lambda _, file: write_table(
                pd.DataFrame({"id": ids, "stability": study.stability}), file
            ),
        ),
    ]:
        download(visit, label, f"{name}-{file_name}", write, type="tertiary")
