"""Sparse matrices written as text: libsvm and Matrix Market."""

import io
from dataclasses import replace

import pandas as pd
import scipy.io
from scipy import sparse

from pairloom.data import limits
from pairloom.data.cells import cell_text
from pairloom.data.dataset import Dataset
from pairloom.data.original import Numbering, Original
from pairloom.data.readers.arrays import as_columns
from pairloom.data.wording import counted
from pairloom.errors import InputError

FEW_COLUMNS = 100


def read_libsvm(name: str, content: bytes) -> Dataset:
    """Read `label index:value ...` lines, counted from 1 unless there is an index 0."""
    from sklearn.datasets import load_svmlight_file

    limits.check_limit(name, content.count(b"\n"), limits.MAX_ROWS, "rows")
    vectors, labels = load_svmlight_file(io.BytesIO(content), zero_based=True)
    base = int(vectors.shape[1] > 1 and 0 not in vectors.indices)
    numbering = Numbering(base, vectors.shape[1] - base)
    limits.check_limit(name, numbering.width, limits.MAX_SPARSE_COLUMNS, "columns")
    codes, values = pd.factorize(labels, use_na_sentinel=False)
    table = pd.DataFrame(
        {"label": pd.Series(map(cell_text, values.tolist()), dtype="str").array.take(codes)}
    )
    dataset = Dataset(name, table, original=Original(numbering=numbering))
    return _with_features(dataset, _shifted(vectors, -base, numbering.width))


def aligned(dataset: Dataset, first: Dataset) -> Dataset:
    """Number a later version of a libsvm file as the `first`, keeping any features it adds."""
    own, wanted = dataset.original.numbering, first.original.numbering
    if own and not wanted:  # a project saved without its numbering still shows its width
        wanted = Numbering(own.base, _features(first).shape[1])
    if not own or not wanted:
        return dataset
    width = max(wanted.width, own.width + own.base - wanted.base)
    return renumbered(dataset, Numbering(wanted.base, width))


def renumbered(dataset: Dataset, wanted: Numbering | None) -> Dataset:
    """Give a libsvm file exactly the features of another. Other data is returned as it is."""
    own = dataset.original.numbering
    if not own or not wanted or own == wanted:
        return dataset
    if own.base < wanted.base:
        raise InputError(
            f"{dataset.name} has a feature 0, but the project's file counts its features from 1."
        )
    width = own.width + own.base - wanted.base
    features = _shifted(_features(dataset), own.base - wanted.base, max(width, wanted.width))
    notes = [f"Left out {counted(width - wanted.width, 'feature')} that the project does not have."]
    bare = replace(
        dataset,
        table=dataset.table.drop(columns=_feature_columns(dataset)),
        notes=(*dataset.notes, *(notes if width > wanted.width else [])),
        original=replace(dataset.original, numbering=wanted),
    )
    return _with_features(bare, features[:, : wanted.width])


def read_matrix_market(name: str, content: bytes) -> Dataset:
    n_rows, width, entries, layout, kind, _ = scipy.io.mminfo(io.BytesIO(content))
    limits.check_limit(name, n_rows, limits.MAX_ROWS, "rows")
    limits.check_limit(name, width, limits.MAX_SPARSE_COLUMNS, "columns")
    # The reader makes room for as many entries as the header announces.
    if entries > len(content):
        raise InputError(f"{name} announces {entries:,} entries, but is too short to hold them.")
    if kind == "complex":
        raise InputError(f"{name} holds complex numbers, which cannot be compared.")
    matrix = scipy.io.mmread(io.BytesIO(content.rstrip() + b"\n"), spmatrix=False)
    dataset = Dataset(name, pd.DataFrame(index=pd.RangeIndex(n_rows)))
    if layout == "array" and width > FEW_COLUMNS:
        return replace(dataset, vectors=matrix)
    return _with_features(dataset, sparse.csr_matrix(matrix))


def _with_features(dataset: Dataset, features: sparse.csr_matrix) -> Dataset:
    """A few features become columns; many stay sparse."""
    if features.shape[1] > FEW_COLUMNS:
        return replace(dataset, vectors=features)
    names = [f"feature {index + 1}" for index in range(features.shape[1])]
    return replace(
        dataset, table=as_columns(features.toarray(), names, dataset.table), vectors=None
    )


def _feature_columns(dataset: Dataset) -> list[str]:
    return list(dataset.table.filter(regex=r"^feature \d+$").select_dtypes("number"))


def _features(dataset: Dataset) -> sparse.csr_matrix:
    if dataset.vectors is not None:
        return sparse.csr_matrix(dataset.vectors)
    return sparse.csr_matrix(dataset.table[_feature_columns(dataset)].to_numpy(float))


def _shifted(matrix: sparse.csr_matrix, by: int, width: int) -> sparse.csr_matrix:
    parts = (matrix.data, matrix.indices + by, matrix.indptr)
    return sparse.csr_matrix(parts, (matrix.shape[0], width))
