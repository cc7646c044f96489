"""Download buttons, and what the page's previews share."""

import codecs
import io
import re
from functools import partial
from typing import IO, Any, Literal

import pyarrow as pa
import streamlit as st

from pairloom.data import Dataset
from pairloom.data.wide import arrow_columns
from pairloom.errors import InputError
from pairloom.exchange.excel import check_fits
from pairloom.exchange.in_worker import ProjectWriter, Writer, reopening, write_in_worker
from pairloom.exchange.rows import ADDED, export_rows, usual_kind
from pairloom.project import Clustering
from pairloom.ui.frame import Visit
from pairloom.ui.text import plain

QUICK_ROWS, QUICK_CELLS, QUICK_EXCEL_CELLS = 10_000, 500_000, 20_000
"""Up to here, a table is written in less time than a click takes. A worker may take seconds."""
LABELS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}


def is_large(dataset: Dataset, most_cells: int = QUICK_CELLS) -> bool:
    vectors = 0 if dataset.vectors is None else dataset.vectors.size
    cells = dataset.n_rows * (len(dataset.table.columns) + len(ADDED)) + vectors
    return dataset.n_rows > QUICK_ROWS or cells > most_cells


def takes_long(now: Clustering) -> bool:
    """Tell whether a file of all of a project's rows or pairs is work for a worker."""
    return is_large(now.source.dataset) or len(now.pair_set) > QUICK_ROWS


def from_project(visit: Visit, write: ProjectWriter, long: bool) -> Writer:
    """Return a writer of the project as it stands when the file is asked for."""

    def current(file: IO[bytes]) -> None:
        if long:
            visit.project.prepare()  # so that the worker finds the engine's work stored
            write_in_worker(reopening(visit.library, visit.project, write), file)
        else:
            write(visit.project, file)

    return current


def apart_if(long: bool, write: Writer) -> Writer:
    return partial(write_in_worker, write) if long else write


def download(label: str, file_name: str, write: Writer, **style: Any) -> None:
    """A button whose file is made when it is clicked."""

    def content() -> bytes:
        write(buffer := io.BytesIO())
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
    can_be_sent = not (new and new.images)  # uploaded pictures are in a file of this process
    labels = LABELS | ({"h5ad": "AnnData"} if usual == "h5ad" or dataset.genes else {})
    with st.container(horizontal=True, gap="xsmall"):
        for kind in sorted(labels, key=lambda kind: kind != usual):
            refusal = too_big if kind == "xlsx" else None
            long = is_large(dataset, QUICK_EXCEL_CELLS if kind == "xlsx" else QUICK_CELLS)
            write = partial(export_rows, kind=kind, new=new)
            download(
                labels[kind],
                f"{stem((new or project).name)}-clustered.{kind}",
                from_project(visit, write, long and can_be_sent),
                key=f"{'new' if new else 'rows'}-{kind}",
                type="primary" if kind == usual else "secondary",
                icon=":material/download:" if kind == usual else None,
                disabled=bool(refusal),
                help=refusal,
            )
