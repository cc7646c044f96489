"""Column standardisation, row normalisation and TF-IDF. Sparse input stays sparse."""

import numpy as np
import scipy.sparse as sp

from pairloom.numeric.blocks import Matrix, as_matrix, row_blocks


def safe_unit(X: Matrix) -> float:
    """Return a power of two to divide by, so that squares fit float32; 1 for ordinary data."""
    exponent = int(np.frexp(max(float(X.max()), -float(X.min())))[1])
    return 1.0 if abs(exponent) < 24 else 2.0 ** (exponent - 1)


def column_moments(X: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's mean and its deviation, which is 1 for a constant column."""
    X = as_matrix(X)
    n, d = X.shape
    if isinstance(X, np.ndarray):
        mean = X.mean(axis=0, dtype=np.float64)
        squares = np.zeros(d)
        for rows in row_blocks(n, d):
            centred = X[rows] - mean
            squares += np.einsum("ij,ij->j", centred, centred)
    else:
        mean = np.bincount(X.indices, X.data, d) / n
        zeros = n - np.bincount(X.indices, minlength=d)
        squares = np.bincount(X.indices, (X.data - mean[X.indices]) ** 2, d) + zeros * mean**2
    deviation = np.sqrt(squares / n)
    rounding = n * np.finfo(np.float64).eps * np.abs(mean)
    return mean, np.where(deviation > rounding, deviation, 1.0)


def standardise(X: Matrix, mean: np.ndarray, deviation: np.ndarray) -> Matrix:
    """Return `(X - mean) / deviation` as float32. Sparse input is scaled but not centred."""
    if sp.issparse(X):
        return scale_columns(X, 1 / deviation)
    result = np.empty(X.shape, np.float32)
    for rows in row_blocks(*X.shape):
        result[rows] = (X[rows] - mean) / deviation
    return result


def scale_columns(X: Matrix, weights: np.ndarray) -> Matrix:
    """Return a float32 copy with each column multiplied by its weight."""
    X = as_matrix(X)
    if isinstance(X, np.ndarray):
        return np.multiply(X, weights, out=np.empty(X.shape, np.float32))
    return _with_values(X, X.data * weights[X.indices])


def squared_lengths(X: Matrix) -> np.ndarray:
    """Return each row's squared Euclidean length."""
    X = as_matrix(X)
    if isinstance(X, np.ndarray):
        return np.einsum("ij,ij->i", X, X, dtype=np.float64, casting="same_kind")
    squares = np.square(X.data, dtype=np.float64)
    return sp.csr_array((squares, X.indices, X.indptr), X.shape).sum(axis=1)


def normalise_rows(X: Matrix) -> Matrix:
    """Return a float32 copy whose rows have unit length. A row of zeros stays as it is."""
    X = as_matrix(X)
    lengths = np.sqrt(squared_lengths(X))
    lengths[lengths == 0] = 1
    if isinstance(X, np.ndarray):
        return np.divide(X, lengths[:, None], out=np.empty(X.shape, np.float32))
    return _with_values(X, X.data / np.repeat(lengths, np.diff(X.indptr)))


def inverse_document_frequency(counts: Matrix) -> np.ndarray:
    """Return scikit-learn's smoothed weight for each column."""
    from sklearn.feature_extraction.text import TfidfTransformer  # slow to import

    return TfidfTransformer().fit(as_matrix(counts) != 0).idf_  # it would count stored zeros


def tfidf(counts: Matrix, idf: np.ndarray) -> Matrix:
    """Return the counts weighted by `idf`, in rows of unit length. Dense counts stay dense."""
    return normalise_rows(scale_columns(counts, idf))


def _with_values(X: sp.csr_array, values: np.ndarray) -> sp.csr_array:
    return sp.csr_array((values.astype(np.float32), X.indices.copy(), X.indptr.copy()), X.shape)
