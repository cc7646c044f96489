"""Download buttons, and what the page's previews share."""

import codecs
import io
import re
from functools import partial
from typing import Any, Literal

import pyarrow as pa
import streamlit as st

from pairloom.data import Dataset
from pairloom.data.wide import arrow_columns
from pairloom.errors import InputError
from pairloom.exchange.excel import check_fits
from pairloom.exchange.in_worker import Writer, write_in_worker
from pairloom.exchange.rows import ADDED, export_rows, usual_kind
from pairloom.ui.frame import Visit
from pairloom.ui.text import plain

QUICK_EXCEL_CELLS = 500_000
"""About two seconds of work, and so no more than it takes to start a worker."""
LABELS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}


def download(visit: Visit, label: str, file_name: str, write: Writer, **style: Any) -> None:
    """A button whose file is made when it is clicked, from the project as it then stands."""

    def content() -> bytes:
        buffer = io.BytesIO()
        write(visit.project, buffer)
        made = buffer.getvalue()
        if file_name.endswith(".csv") and not made.isascii():  # or Excel garbles it
            return codecs.BOM_UTF8 + made.removeprefix(codecs.BOM_UTF8)
        return made

    options: dict[str, Any] = {"icon": ":material/download:", "on_click": "ignore"} | style
    st.download_button(label, content, file_name, **options)


def stem(name: str) -> str:
    """The start of a download's name, safe in any file system and in an HTTP header."""
    bare = re.sub(r"(\.[A-Za-z]\w{1,7})?(\.gz)?$", "", name)
    return re.sub(r"\W+", "-", bare).strip("-")[:60] or "pairloom"


def table_height(n_rows: int) -> int | Literal["content"]:
    """Keep a preview within a laptop's screen."""
    return 250 if n_rows > 6 else "content"


def row_downloads(visit: Visit, new: Dataset | None = None) -> None:
    """A button for each kind of table, for the project's rows or for `new` ones."""
    project = visit.project
    dataset, too_big = new or project.dataset, None
    try:
        check_fits(pa.table(arrow_columns(dataset.table)))
    except InputError as error:
        too_big = plain(error)
    usual = usual_kind(dataset)
    is_long = dataset.n_rows * (len(dataset.table.columns) + len(ADDED)) > QUICK_EXCEL_CELLS
    labels = LABELS | ({"h5ad": "AnnData"} if usual == "h5ad" or dataset.genes else {})
    with st.container(horizontal=True, gap="xsmall"):
        for kind in sorted(labels, key=lambda kind: kind != usual):
            refusal = too_big if kind == "xlsx" else None
            write: Writer = partial(export_rows, kind=kind, new=new)
            if kind == "xlsx" and is_long and not new:
                write = partial(write_in_worker, visit.library, write)
            download(
                visit,
                labels[kind],
                f"{stem((new or project).name)}-clustered.{kind}",
                write,
                key=f"{'new' if new else 'rows'}-{kind}",
                type="primary" if kind == usual else "secondary",
                icon=":material/download:" if kind == usual else None,
                disabled=bool(refusal),
                help=refusal,
            )
