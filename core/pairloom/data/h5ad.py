"""The .h5ad format: checked before it is read, kept without its large matrices, and made whole."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from pairloom.data import limits
from pairloom.data.scratch import scratch_folder
from pairloom.errors import InputError
from pairloom.numeric.blocks import Matrix

if TYPE_CHECKING:
    import h5py

MAPPINGS = ("obsm", "varm", "obsp", "varp", "layers")
CHUNK_BYTES = 1 << 24


@contextmanager
def checked(name: str, path: Path, mode: str = "r") -> Iterator["h5py.File"]:
    """Open an HDF5 file, unless it draws on other files or unpacks to more than the limit."""
    import h5py

    with h5py.File(path, mode) as file:
        links: dict[str, object] = {}
        file.visititems_links(links.__setitem__)
        size = 0
        for place, link in links.items():
            item = file[place] if isinstance(link, h5py.HardLink) else None
            is_array = isinstance(item, h5py.Dataset)
            if item is None or (is_array and (item.external or item.is_virtual)):
                raise InputError(f"{name} links to data elsewhere ({place}). Save it as one file.")
            size += item.nbytes if is_array else 0
        limits.check_limit(name, size, limits.MAX_BYTES, "bytes once unpacked")
        yield file


def write_element(group: "h5py.Group", place: str, value: Any) -> None:
    import anndata

    parent, _, key = place.rpartition("/")
    anndata.io.write_elem(group.require_group(parent) if parent else group, key, _storable(value))


def start_file(file: "h5py.File") -> None:
    file.attrs.update({"encoding-type": "anndata", "encoding-version": "0.1.0"})


def packed_rest(cells: Any, held: Collection[str]) -> tuple[memoryview, list[str]]:
    """Return an AnnData as a compressed file, and the entries of `uns` that no file can hold.

    In the places that are `held` elsewhere it has a matrix of the same kind without rows.
    """
    import h5py

    parts: dict[str, Any] = {"obs": cells.obs, "var": cells.var, "X": cells.X, "uns": {}}
    for kind in MAPPINGS:
        parts[kind] = {}
        parts |= {f"{kind}/{key}": value for key, value in getattr(cells, kind).items() if key}
    if cells.raw is not None:
        parts |= {"raw/X": cells.raw.X, "raw/var": cells.raw.var, "raw/varm": dict(cells.raw.varm)}
    with scratch_folder() as scratch:
        path, unsaved = Path(scratch, "rest"), []
        with h5py.File(path, "w") as file:
            start_file(file)
            for place, value in parts.items():
                if value is not None:
                    write_element(file, place, _without_rows(value) if place in held else value)
            if "raw" in file:
                file["raw"].attrs.update({"encoding-type": "raw", "encoding-version": "0.1.0"})
            for key, value in cells.uns.items():
                try:
                    write_element(file["uns"], key, value)
                except Exception:  # `uns` takes any object, and anndata's errors share no class
                    file["uns"].pop(str(key), None)
                    unsaved.append(key)
        packed = Path(scratch, "packed")
        with pa.CompressedOutputStream(str(packed), "zstd") as stream, path.open("rb") as plain:
            stream.upload(plain)
        return memoryview(packed.read_bytes()), unsaved


def unpack_rest(name: str, rest: bytes | memoryview, path: Path) -> None:
    with pa.input_stream(pa.py_buffer(rest), "zstd") as stream, path.open("wb") as file:
        while chunk := stream.read(CHUNK_BYTES):
            file.write(chunk)
            limits.check_limit(name, file.tell(), 2 * limits.MAX_BYTES, "bytes once unpacked")


def put_back(file: "h5py.File", place: str, values: Matrix) -> None:
    """Write a matrix where `packed_rest` left one without rows, in the same layout and type."""
    import anndata

    empty = anndata.io.read_elem(file[place])
    if sparse.issparse(empty):
        rows = sparse.csr_matrix(values)
        parts = (rows.data.astype(empty.dtype, copy=False), rows.indices, rows.indptr)
        restored = sparse.csr_matrix(parts, rows.shape).asformat(empty.format)
    else:
        restored = np.asarray(values, empty.dtype)
    write_element(file, place, restored)


def _without_rows(values: Any) -> Any:
    shape = (0, values.shape[1])
    if sparse.issparse(values):
        return sparse.csr_matrix(shape, dtype=values.dtype).asformat(values.format)
    return np.empty(shape, values.dtype)


def _storable(value: Any) -> Any:
    """Turn pandas 3's text into Python strings, which every release of anndata writes and reads."""
    if isinstance(value, Mapping):
        return {key: _storable(item) for key, item in value.items()}
    if not isinstance(value, pd.DataFrame):
        return value
    index = _as_objects(value.index)
    columns = {}
    for name, cells in value.items():
        is_text = isinstance(cells.dtype, pd.StringDtype) or cells.dtype == object
        if is_text and pd.api.types.infer_dtype(cells.to_numpy(object), skipna=False) != "string":
            cells = cells.astype("str").astype("category")  # plain text can have no gaps
        if isinstance(cells.dtype, pd.CategoricalDtype):
            cells = cells.cat.rename_categories(_as_objects(cells.cat.categories))
        elif is_text or cells.dtype.kind in "mM":
            cells = cells.astype("str").fillna("").astype(object)
        columns[str(name)] = cells.set_axis(index)
    return pd.DataFrame(columns, index)


def _as_objects(index: pd.Index) -> pd.Index:
    return index.astype(object) if isinstance(index.dtype, pd.StringDtype) else index
