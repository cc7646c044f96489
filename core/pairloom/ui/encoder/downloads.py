"""The codes and the diagnostics as files."""

import json
from functools import partial
from typing import IO, Any

import numpy as np
import pandas as pd
import streamlit as st

from pairloom.encode.code_files import code_tables, write_npz
from pairloom.encode.study import Study
from pairloom.encode.summary import Summary
from pairloom.exchange.in_worker import Writer
from pairloom.exchange.tables import write_table
from pairloom.ui.export.files import QUICK_ROWS, apart_if, download, stem
from pairloom.ui.frame import Visit

MAX_CSV_CELLS = 100_000_000  # a download is held in memory, and CSV spells out every zero
QUICK_CODE_CELLS = 2_000_000
TOO_BIG = "Too large for a CSV download. Choose Parquet or npz."


def download_menu(visit: Visit, summary: Summary, study: Study | None) -> None:
    name = stem(visit.project.name)

    def diagnostics(file: IO[bytes]) -> None:
        file.write(json.dumps(summary.to_dict(), indent=1).encode())

    with st.popover("Download", icon=":material/download:"):
        if study:
            _codes(visit, name, study)
        else:
            st.caption("Press Encode to make the codes again.")
        download("Diagnostics (JSON)", f"{name}-diagnostics.json", diagnostics, type="tertiary")


def _codes(visit: Visit, name: str, study: Study) -> None:
    ids = visit.project.ids  # those of the rows that were encoded, whatever happens to the data
    codes, cells = (study.runs, study.n_clusters, ids), study.runs.size * study.n_clusters

    def button(label: str, file_name: str, write: Writer, refusal: str | None = None) -> None:
        write = apart_if(len(ids) > QUICK_ROWS or cells > QUICK_CODE_CELLS, write)
        style: dict[str, Any] = {"type": "tertiary", "disabled": bool(refusal), "help": refusal}
        download(label, f"{name}-{file_name}", write, **style)

    too_big = TOO_BIG if cells > MAX_CSV_CELLS else None
    button("Encoding with ids (CSV)", "encoding.csv", partial(_table, "csv", *codes), too_big)
    button("Encoding with ids (Parquet)", "encoding.parquet", partial(_table, "parquet", *codes))
    button("Encoding, sparse (npz)", "encoding.npz", partial(write_npz, *codes))
    stability = pd.DataFrame({"id": ids, "stability": study.stability})
    button("Each row's stability (CSV)", "stability.csv", partial(write_table, stability))


def _table(kind: str, runs: np.ndarray, n_clusters: int, ids: pd.Index, file: IO[bytes]) -> None:
    write_table(code_tables(runs, n_clusters, ids), file, kind)
