"""NumPy arrays, dense or sparse."""

import math
from pathlib import Path
from typing import IO

import numpy as np
from scipy import sparse

from pairloom.data import limits
from pairloom.data.readers.opening import open_archive
from pairloom.errors import InputError


def load_array(name: str, file: IO[bytes]) -> np.ndarray:
    """Read one .npy array, checking the size it states before making room for it."""
    major, _ = np.lib.format.read_magic(file)
    read_header = (
        np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
    )
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise InputError(
            f"{name} holds pickled Python objects, which are not safe to open. "
            "Save numbers as a float array, and text with dtype=str."
        )
    limits.check_limit(name, math.prod(shape), limits.MAX_CELLS, "cells")
    limits.check_limit(name, math.prod(shape) * dtype.itemsize, limits.MAX_BYTES, "bytes")
    file.seek(0)
    return np.lib.format.read_array(file, allow_pickle=False)


def load_archive(name: str, file: Path | IO[bytes]) -> dict[str, np.ndarray]:
    """Read the arrays of an .npz file."""
    arrays = {}
    with open_archive(name, file) as archive:
        for entry in archive.namelist():
            with archive.open(entry) as member:
                arrays[entry.removesuffix(".npy")] = load_array(f"{name} ({entry})", member)
    return arrays


def sparse_rows(name: str, arrays: dict[str, np.ndarray]) -> sparse.csr_matrix:
    """Take the parts of a SciPy sparse matrix out of `arrays`, and return the checked matrix."""
    n_rows, n_columns = (int(size) for size in arrays.pop("shape"))
    limits.check_limit(name, n_rows, limits.MAX_ROWS, "rows")
    limits.check_limit(name, n_columns, limits.MAX_SPARSE_COLUMNS, "columns")
    layout = arrays.pop("format", np.array("csr")).astype(str).item()
    data, shape = arrays.pop("data"), (n_rows, n_columns)
    if layout == "coo":
        places = (
            arrays.pop("coords") if "coords" in arrays else (arrays.pop("row"), arrays.pop("col"))
        )
        return sparse.coo_matrix((data, tuple(places)), shape).tocsr()
    if layout not in ("csr", "csc"):
        raise InputError(f"{name} holds a sparse matrix in {layout} form. Save it as CSR.")
    build = sparse.csr_matrix if layout == "csr" else sparse.csc_matrix
    matrix = build((data, arrays.pop("indices"), arrays.pop("indptr")), shape)
    matrix.check_format(full_check=True)  # SciPy's loops trust the indices
    return matrix.tocsr()
