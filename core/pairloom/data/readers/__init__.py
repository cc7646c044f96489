"""From a file to a dataset."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from pairloom.data import limits
from pairloom.data.cells import column_text
from pairloom.data.dataset import Dataset
from pairloom.data.readers.annotated import annotated_dataset
from pairloom.data.readers.arrays import check_vectors
from pairloom.data.readers.file_formats import is_folder, read_file
from pairloom.data.readers.folders import Folder
from pairloom.data.readers.metadata import with_metadata
from pairloom.data.readers.options import ReadOptions
from pairloom.data.readers.sheets import SHEET_SUFFIXES
from pairloom.data.readers.sparse_text import aligned
from pairloom.data.readers.tenx import read_tenx, tenx_files
from pairloom.data.readers.thumbnails import picture_names, pictures_dataset, with_pictures
from pairloom.data.readers.transposing import transposed_if_asked
from pairloom.data.readers.vector_columns import NO_COLUMN, with_spelled_vectors
from pairloom.data.scratch import scratch_folder
from pairloom.data.wording import listed
from pairloom.errors import InputError

TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".gz", ".parquet", ".jsonl", ".ndjson", ".arff", ".libsvm"),
    ".mtx",
    *SHEET_SUFFIXES,
)
ARRAY_SUFFIXES = (".npy", ".npz", ".h5ad")


def read_dataset(
    path: str | Path,
    *,
    sheet: str | None = None,
    metadata: str | Path | None = None,
    images: str | Path | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    vectors: str | None = None,
    orient: str | None = None,
    picture_column: str | None = None,
    transpose: bool | None = None,
    like: Dataset | None = None,
) -> Dataset:
    """Read a table, an array, cells, or a ZIP or folder of pictures; the content decides which.

    `metadata` is a table that describes the same rows, and `images` a ZIP or folder of pictures
    that one of the columns names. The other options settle what a table leaves open.
    A next file is read `like` the first: by the same vector column, or the same libsvm numbering.
    """
    usual = like.original.vector_source if like else None
    path = Path(path)
    options = ReadOptions(
        sheet,
        separator,
        decimal,
        encoding,
        header_row,
        vectors,
        usual,
        orient,
        picture_column,
        transpose,
    )
    described = (
        _read_rows(Path(metadata), replace(options, vectors=NO_COLUMN, transpose=False))
        if metadata
        else None
    )
    if is_folder(path):
        dataset = _read_folder(Folder(path), options, described)
    else:
        dataset = _read_rows(path, options)
        dataset = aligned(dataset, like) if like else dataset
        dataset = _described(dataset, described) if described else dataset
    return with_pictures(dataset, Folder(Path(images)), picture_column) if images else dataset


def read_table(path: str | Path, *, header_row: int | None = None) -> pd.DataFrame:
    """Read a table of text cells without their outer spaces. It may have no rows."""
    options = ReadOptions(header_row=header_row, decimal=".", vectors=NO_COLUMN)
    dataset = read_file(Path(path), options)
    return pd.DataFrame({column: column_text(dataset, column) for column in dataset.table})


def _described(dataset: Dataset, metadata: Dataset) -> Dataset:
    """Join the metadata. Beside a bare array, it is the table that an export gives back."""
    joined = with_metadata(dataset, metadata)
    own = dataset.original
    if not (len(dataset.table.columns) or own.vector_column):
        return replace(joined, original=metadata.original)
    if set(joined.table) - {*dataset.table, *metadata.table}:  # a shared name is now the metadata's
        vectors = {name: cells for name, cells in own.cells.items() if name == own.vector_column}
        own = replace(own, types=None, cells=vectors, sheet=None)
    return replace(joined, original=replace(own, units={**own.units, **metadata.original.units}))


def _read_rows(path: Path, options: ReadOptions) -> Dataset:
    dataset = read_file(path, options)
    if not dataset.n_rows:
        raise InputError(f"{dataset.name} has no rows of data.")
    limits.check_shape(dataset.name, *dataset.table.shape)
    dataset = transposed_if_asked(dataset, options.transpose)
    if dataset.vectors is None and dataset.original.types is None:
        dataset = with_spelled_vectors(dataset, options)
    if dataset.vectors is not None:
        check_vectors(dataset.name, dataset.vectors)
    return dataset


def _read_folder(folder: Folder, options: ReadOptions, described: Dataset | None) -> Dataset:
    """Read pictures, with the array and the table that lie beside them, if there is one of each."""
    if found := tenx_files(folder.names):
        cells, notes = read_tenx(folder, found)
        dataset = annotated_dataset(folder.name, cells, options, notes)
        check_vectors(dataset.name, cells.X)
        return _described(dataset, described) if described else dataset
    arrays, tables = (
        [name for name in folder.names if name.lower().endswith(suffixes)]
        for suffixes in (ARRAY_SUFFIXES, () if described else TABLE_SUFFIXES)
    )
    if len(arrays) > 1 or len(tables) > 1:
        raise InputError(
            f"{folder.name} holds several data files ({listed(arrays + tables, 4)}). Open the one "
            "you mean, and give the pictures separately (--images)."
        )
    with scratch_folder() as scratch:
        parts = [
            _read_rows(folder.on_disk(name, Path(scratch)), options) for name in arrays + tables
        ]
    parts += [described] if described else []
    has_pictures = bool(picture_names(folder))
    if not parts and not has_pictures:
        raise InputError(f"{folder.name} holds no pictures, table or array.")
    if not parts:
        return pictures_dataset(folder)
    dataset = _described(*parts) if len(parts) == 2 else parts[0]
    return with_pictures(dataset, folder, options.picture_column) if has_pictures else dataset
