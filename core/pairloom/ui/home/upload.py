"""Files from the browser. They move to a private scratch folder, and out of the server's memory."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow as pa
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pairloom.data import AmbiguousFileError, Dataset, read_dataset, sheet_names
from pairloom.data.file_names import safe_name
from pairloom.data.original import Annotated
from pairloom.data.readers import ARRAY_SUFFIXES
from pairloom.data.readers.tenx import tenx_files
from pairloom.data.readers.transposing import seems_turned
from pairloom.data.readers.vector_columns import NO_COLUMN
from pairloom.data.scratch import scratch_folder, sweep
from pairloom.data.wording import listed
from pairloom.errors import InputError
from pairloom.numeric.memory import release_memory
from pairloom.ui.columns import RoleForm
from pairloom.ui.state import widget_value
from pairloom.ui.text import for_browser, plain

CHOICES = {
    "separator": {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar", "space": "Spaces"},
    "decimal": {"point": "Point: 1.5", "comma": "Comma: 1,5"},
    "encoding": {
        "utf-8": "UTF-8",
        "cp1252": "Western European",
        "cp1250": "Central European",
        "cp1251": "Cyrillic",
        "cp1253": "Greek",
        "cp1254": "Turkish",
        "cp1257": "Baltic",
        "cp1255": "Hebrew",
        "cp1256": "Arabic",
        "cp932": "Japanese",
        "gb18030": "Chinese, simplified",
        "cp950": "Chinese, traditional",
        "cp949": "Korean",
        "mac_roman": "Old Mac",
        "utf-16-le": "UTF-16",
    },
}
MATRICES = {
    "X": "Their genes",
    "raw": "Their genes, as first kept",
    "layers": "Their genes, from a layer",
    "obsm": "The file's own embedding",
}
JSON_LAYOUTS = {"columns": "Outer keys are columns", "index": "Outer keys are rows"}


@dataclass
class Upload:
    """One visitor's files, what was read from them, and the roles chosen so far."""

    paths: list[Path] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    vector_columns: list[str] = field(default_factory=list)
    may_turn: bool = False
    """Whether the rows are named like genes, so that turning the table is offered at once."""
    dataset: Dataset | None = None
    form: RoleForm | None = None
    problem: str = ""
    needs_option: bool = False
    key: str = field(default_factory=lambda: uuid4().hex)
    _scratch: tempfile.TemporaryDirectory | None = None

    def __post_init__(self) -> None:
        sweep()

    def receive(self) -> None:
        """Take the uploader's files. Streamlit would hold them until the visitor leaves."""
        context = get_script_run_ctx()
        self._scratch = self._scratch or scratch_folder()
        self._unread()
        for file in widget_value(self.key) or []:
            name = safe_name(file.name[-80:])
            path = Path(self._scratch.name, name)
            try:
                path.write_bytes(file.getvalue())
                self.paths = [*(other for other in self.paths if other != path), path]
            except OSError as error:
                self.problem = f"{name} could not be stored: {error.strerror}."
            if context:
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
            file.close()
        self.key = uuid4().hex

    def choose(self, option: str, key: str) -> None:
        self.options[option] = None if (value := widget_value(key)) == "" else value
        self._unread()

    def read(self, like: Dataset | None = None) -> Dataset | None:
        """Read the files once. On failure, return None and leave the reason in `problem`."""
        if self.dataset is None and not self.problem:
            try:
                # Arrow's own allocator never hands a discarded table's memory back.
                pa.set_memory_pool(pa.system_memory_pool())
                path, extras = _parts(self.paths)
                tables = filter(Path.is_file, [extras.get("metadata", path), path])
                self.sheets = next(filter(None, map(sheet_names, tables)), [])
                with st.spinner(f"Reading {plain(path.name)}"):
                    self.dataset = read_dataset(path, like=like, **extras, **self.options)
                if path.is_dir():
                    self.dataset = replace(self.dataset, name="10x cells")
                self.may_turn |= seems_turned(self.dataset)
                self._offer([self.dataset.original.vector_column])
            except InputError as error:
                self.problem = for_browser(error)
                self.needs_option = isinstance(error, AmbiguousFileError)
                self._offer(error.choices if isinstance(error, AmbiguousFileError) else [])
        return self.dataset

    def discard(self) -> None:
        self._unread()
        self.paths, self.options, self.sheets, self.key = [], {}, [], uuid4().hex
        self.vector_columns, self.may_turn = [], False
        if self._scratch:
            self._scratch.cleanup()
            self._scratch = None
        release_memory()

    def _offer(self, columns: Iterable[str | None]) -> None:
        self.vector_columns = list(dict.fromkeys([*self.vector_columns, *filter(None, columns)]))

    def _unread(self) -> None:
        self.dataset, self.form, self.problem, self.needs_option = None, None, "", False


def _parts(paths: list[Path]) -> tuple[Path, dict[str, Any]]:
    """Sort files into the data, its metadata table and its pictures."""
    if found := tenx_files(path.name for path in paths):
        others = [path for path in paths if not any(path.name in files for files in found)]
        return paths[0].parent, dict(zip(["metadata"], others, strict=False))
    zips = [path for path in paths if path.suffix.lower() == ".zip"]
    rest = sorted(
        (p for p in paths if p not in zips), key=lambda p: p.suffix.lower() not in ARRAY_SUFFIXES
    )
    if len(zips) > 1 or len(rest) > 2:
        raise InputError(
            f"These files cannot all be used together: {listed([path.name for path in paths])}. "
            "Give one data file, and at most one metadata table and one ZIP of pictures."
        )
    if not rest:
        return zips[0], {}
    return rest[0], dict(zip(["metadata"], rest[1:], strict=False)) | dict(
        zip(["images"], zips, strict=False)
    )


def uploader(upload: Upload, label: str, label_visibility: Any = "visible") -> None:
    st.file_uploader(
        label,
        accept_multiple_files=True,
        key=upload.key,
        on_change=upload.receive,
        label_visibility=label_visibility,
    )


def reading_options(upload: Upload) -> None:
    """Draw what went wrong, if anything, and the controls that can put it right."""

    def control(option: str) -> dict[str, Any]:
        key = f"{option}-{upload.key}"
        return {"key": key, "on_change": upload.choose, "args": (option, key)}

    def select(label: str, option: str, choices: dict[str, str]) -> None:
        choices = {"": "Work it out"} | choices
        chosen = upload.options.get(option)
        index = list(choices).index(chosen) if chosen in choices else 0
        st.selectbox(label, choices, index, choices.__getitem__, **control(option))

    def turning() -> None:
        chosen, hint = bool(upload.options.get("transpose")), "Turns the table on its side."
        st.toggle("The samples are the columns", chosen, help=hint, **control("transpose"))

    def table_options() -> None:
        if columns := upload.vector_columns:
            select(
                "Vector column", "vectors", {name: name for name in columns} | {NO_COLUMN: "None"}
            )
        if any(".json" in path.name.lower() for path in upload.paths):
            select("JSON layout", "orient", JSON_LAYOUTS)
        for option, choices in CHOICES.items():
            select("Decimal mark" if option == "decimal" else option.capitalize(), option, choices)
        if any(path.suffix.lower() == ".zip" for path in upload.paths):
            chosen = upload.options.get("picture_column") or ""
            st.text_input(
                "Picture column", chosen, placeholder="Work it out", **control("picture_column")
            )
        st.number_input(
            "Header row",
            min_value=0,
            max_value=10_000,
            value=upload.options.get("header_row"),
            placeholder="Work it out",
            help="The row that names the columns; 0 if none does.",
            **control("header_row"),
        )
        if not upload.may_turn:
            turning()

    if upload.problem:
        st.error(plain(upload.problem), icon=":material/error:")
    if len(upload.sheets) > 1:
        select("Sheet", "sheet", {"": "The largest"} | {name: name for name in upload.sheets})
    if upload.dataset and (cells := upload.dataset.original.annotated):
        if len(cells.places) > 1:
            index, label = list(cells.places).index(cells.compared), "Compare the cells by"
            st.selectbox(label, cells.places, index, partial(_matrix, cells), **control("vectors"))
    else:
        if upload.may_turn:
            turning()
        with st.expander("Reading options", upload.needs_option), st.container(horizontal=True):
            table_options()
    with st.expander("Add a metadata table or a ZIP of pictures"):
        uploader(upload, "Files to add", "collapsed")


def _matrix(cells: Annotated, name: str) -> str:
    return f"{MATRICES[cells.places[name].partition('/')[0]]} ({name})"
