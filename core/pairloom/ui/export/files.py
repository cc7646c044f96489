"""Files on their way to and from the browser."""

import io
import re
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

import pyarrow as pa
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pairloom.data import Dataset
from pairloom.errors import InputError
from pairloom.exchange.excel import check_fits
from pairloom.exchange.rows import export_rows
from pairloom.project import Project
from pairloom.ui.frame import Visit
from pairloom.ui.state import remember
from pairloom.ui.text import plain

T = TypeVar("T")
Writer = Callable[[Project, IO[bytes]], object]


def download(visit: Visit, label: str, file_name: str, write: Writer, **style: Any) -> None:
    """A button whose file is made when it is clicked, from the project as it then stands."""

    def content() -> bytes:
        buffer = io.BytesIO()
        write(visit.project, buffer)
        return buffer.getvalue()

    options = {"icon": ":material/download:", "on_click": "ignore"} | style
    st.download_button(label, content, file_name, **options)


def stem(name: str) -> str:
    """The start of a download's name, safe in any file system and in an HTTP header."""
    bare = re.sub(r"(\.[A-Za-z]\w{1,7})?(\.gz)?$", "", name)
    return re.sub(r"\W+", "-", bare).strip("-")[:60] or "pairloom"


def row_downloads(visit: Visit, new: Dataset | None = None) -> None:
    """A button for each kind of table, for the project's rows or for `new` ones."""
    project = visit.project
    too_big = None
    try:
        check_fits(pa.Table.from_pandas((new or project.dataset).table))
    except InputError as error:
        too_big = plain(error)
    with st.container(horizontal=True, gap="xsmall"):
        for kind, label in (("csv", "CSV"), ("xlsx", "Excel"), ("parquet", "Parquet")):
            refusal = too_big if kind == "xlsx" else None
            download(
                visit,
                label,
                f"{stem((new or project).name)}-clustered.{kind}",
                partial(export_rows, kind=kind, new=new),
                key=f"{'new' if new else 'rows'}-{kind}",
                type="primary" if kind == "csv" else "secondary",
                icon=":material/download:" if kind == "csv" else None,
                disabled=bool(refusal),
                help=refusal,
            )


def read_uploads(
    name: str, uploads: Sequence[UploadedFile], read: Callable[[list[Path]], T], *options: object
) -> T | None:
    """Read uploads once for each set of `options`, and drop the result when they are removed."""
    kept: dict[tuple, T] = remember(name, dict)
    key = (*(upload.file_id for upload in uploads), *options)
    if key not in kept:
        kept.clear()
        if not uploads:
            return None
        with tempfile.TemporaryDirectory() as folder, st.spinner("Reading"):
            paths = [Path(folder, str(i), Path(each.name).name) for i, each in enumerate(uploads)]
            for path, upload in zip(paths, uploads, strict=True):
                path.parent.mkdir()
                path.write_bytes(upload.getbuffer())
            kept[key] = read(paths)
    return kept[key]
