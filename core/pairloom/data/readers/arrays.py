"""Make a dataset of NumPy arrays."""

import math

import numpy as np
import pandas as pd

from pairloom.data import limits
from pairloom.data.dataset import Dataset
from pairloom.data.readers.headers import unique_names
from pairloom.data.readers.matrices import sparse_rows
from pairloom.data.wording import listed, quoted
from pairloom.errors import InputError
from pairloom.numeric.blocks import Matrix, row_blocks


def array_dataset(name: str, arrays: dict[str, np.ndarray]) -> Dataset:
    """Take the largest matrix as the vectors. The other arrays are understood by their lengths."""
    vectors, shape, notes = _main_matrix(name, arrays)
    n_rows, width = vectors.shape
    table = pd.DataFrame(index=pd.RangeIndex(n_rows))
    lists = {
        key: array for key, array in arrays.items() if array.size == max(array.shape, default=0)
    }
    for key, array in lists.items():
        if array.size == n_rows and array.dtype.kind in "fiubUSM":
            cells = arrays.pop(key).ravel()
            table[key] = cells.astype(
                cells.dtype.newbyteorder("=") if cells.dtype.kind in "fiu" else str
            )
    feature_names = None
    for key in [key for key in lists if key in arrays]:
        array = lists[key].ravel()
        if array.dtype.kind in "iu" and array.size in (2, 3) and math.prod(array.tolist()) == width:
            shape = _picture_shape(tuple(array.tolist()))
        elif array.dtype.kind in "US" and array.size == width:
            feature_names = array.astype(str).tolist()
        elif array.dtype.kind in "US" and (coded := _coded_column(table, array.size)):
            table[coded] = array.astype(str)[table[coded]]
        else:
            continue
        del arrays[key]
    if unread := [key for key in arrays if not key.startswith("_")]:
        notes.append(f"Did not use the arrays {listed(unread)}.")
    if isinstance(vectors, np.ndarray):
        shape = shape or _square_pictures(vectors)
        if feature_names and not shape:
            return Dataset(name, as_columns(vectors, feature_names, table), notes=tuple(notes))
    return Dataset(name, table, vectors, notes=tuple(notes), image_shape=shape)


def check_vectors(name: str, vectors: Matrix) -> None:
    """Refuse values that no distance can be taken from. A dense NaN is a gap, filled later."""
    largest = np.finfo(np.float32).max
    if vectors.dtype.kind != "f":
        return
    if isinstance(vectors, np.ndarray):
        blocks = ((rows, np.abs(vectors[rows]) > largest) for rows in row_blocks(*vectors.shape))
        row = next(
            (rows.start + bad.any(axis=1).argmax() for rows, bad in blocks if bad.any()), None
        )
    else:
        bad = np.flatnonzero(~(np.abs(vectors.data) <= largest))
        row = np.searchsorted(vectors.indptr, bad[0], "right") - 1 if len(bad) else None
    if row is not None:
        raise InputError(
            f"{name}, row {row + 1:,}: the vector holds an infinite or undefined number."
        )


def _main_matrix(
    name: str, arrays: dict[str, np.ndarray]
) -> tuple[Matrix, tuple[int, ...] | None, list[str]]:
    if {"data", "shape"} <= arrays.keys() and arrays["data"].dtype.kind in "fiub":
        return sparse_rows(name, arrays), None, []
    numeric = [key for key, array in arrays.items() if array.dtype.kind in "fiub" and array.ndim]
    if not numeric:
        raise InputError(f"{name} holds no array of real numbers with one row per item.")
    key = max(numeric, key=lambda key: (arrays[key].size, arrays[key].itemsize))
    array = arrays.pop(key)
    several = any(other.ndim > 1 for other in arrays.values())
    limits.check_limit(name, len(array), limits.MAX_ROWS, "rows")
    if array.ndim == 4 and array.shape[1] == 3 != array.shape[3]:
        array = array.transpose(0, 2, 3, 1)  # colour first, as PyTorch keeps pictures
    kind = np.uint8 if array.dtype.kind == "b" else array.dtype.newbyteorder("=")
    vectors = np.ascontiguousarray(array, kind).reshape(len(array), math.prod(array.shape[1:]))
    notes = [f"Took the largest array, {quoted(key)}, as the vectors."] if several else []
    return vectors, _picture_shape(array.shape[1:]), notes


def _picture_shape(shape: tuple[int, ...]) -> tuple[int, ...] | None:
    shape = shape[:2] if shape[2:] == (1,) else shape
    return shape if len(shape) > 1 and shape[2:] in ((), (3,)) and min(shape[:2]) >= 4 else None


def _square_pictures(vectors: np.ndarray) -> tuple[int, ...] | None:
    """Spot flattened pictures: a pixel resembles the one below it more than those further along."""
    side = math.isqrt(vectors.shape[1])
    if side < 8 or side**2 != vectors.shape[1] or not len(vectors):
        return None
    sample = vectors[:: len(vectors) // 200 + 1].astype(np.float64)
    below, across = (np.abs(sample - np.roll(sample, step, 1)).mean() for step in (side, side // 2))
    return (side, side) if below < 0.7 * across else None


def _coded_column(table: pd.DataFrame, n_names: int) -> str | None:
    """Return the one column of codes 0, 1, 2... that a list of this many names could spell out."""
    whole = table.select_dtypes("integer")
    coded = [key for key in whole if whole[key].min() >= 0 and whole[key].max() == n_names - 1]
    return coded[0] if len(coded) == 1 else None


def as_columns(values: np.ndarray, names: list[str], rest: pd.DataFrame) -> pd.DataFrame:
    table = pd.concat([pd.DataFrame(values), rest], axis=1)
    return table.set_axis(unique_names([*names, *rest]), axis=1)
