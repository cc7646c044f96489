"""Telling counts, such as reads of genes, from other whole numbers."""

import numpy as np
from scipy import sparse

from pairloom.numeric.blocks import Matrix

FEWEST_COLUMNS = 30
TELLING_COLUMNS = 200
SAMPLE_ROWS = 1000
LARGEST_LOG = 30.0
"""No logarithm of a count is larger, in base e or 2."""


def are_counts(values: Matrix) -> bool:
    """Tell whether columns of unknown meaning are counts that rise and fall with a row's depth.

    Pixels and ratings stop at a ceiling, and are about as large in one column as in the next.
    Counts have no ceiling, are at least as variable as Poisson's, and some are far commoner.
    """
    sample = _sample(values)
    if sample.shape[1] < FEWEST_COLUMNS or not _are_whole(sample):
        return False
    common = _commonest(sample)
    means = np.asarray(sample.mean(axis=0)).ravel()
    if common.shape[1] < FEWEST_COLUMNS or _has_ceiling(common):
        return False
    rare, frequent = np.quantile(means[means > 0], [0.1, 0.9])
    dispersed = np.mean(common.var(axis=0) >= common.mean(axis=0)) > 0.75
    logged = np.log1p(common)
    logged -= logged.mean(axis=0)
    others = logged.sum(axis=1, keepdims=True) - logged
    lengths = np.linalg.norm(logged, axis=0) * np.linalg.norm(others, axis=0)
    with_depth = np.median((logged * others).sum(axis=0) / np.maximum(lengths, 1e-12))
    beyond_chance = with_depth > max(0.15, len(common) ** -0.5)
    return bool(frequent > 4 * rare and dispersed and beyond_chance)


def are_gene_counts(values: Matrix) -> bool:
    """Tell whether values known to be of genes have yet to be normalised and logged."""
    sample = _sample(values)
    if sample.shape[1] < FEWEST_COLUMNS or not sample.min() >= 0:
        return False
    if _are_whole(sample):
        return not _has_ceiling(_commonest(sample))
    # Estimated counts and counts per million are fractions, but far larger than any logarithm.
    return bool(sample.max() > LARGEST_LOG and not _has_ceiling(_commonest(sample)))


def are_logged(values: Matrix) -> bool:
    """Tell whether values of genes are logarithms, perhaps scaled, rather than counts."""
    sample = _sample(values)
    return not _are_whole(sample) and bool(sample.min() < 0 or sample.max() <= LARGEST_LOG)


def _sample(values: Matrix) -> sparse.csr_matrix:
    sample = sparse.csr_matrix(values[:: values.shape[0] // SAMPLE_ROWS + 1].astype(np.float32))
    np.nan_to_num(sample.data, copy=False)
    return sample


def _are_whole(sample: sparse.csr_matrix) -> bool:
    return bool(np.all((sample.data >= 0) & (sample.data == np.round(sample.data))))


def _commonest(sample: sparse.csr_matrix) -> np.ndarray:
    totals = np.asarray(sample.sum(axis=0)).ravel()
    common = sample[:, np.argsort(-totals)[:TELLING_COLUMNS]].toarray().astype(np.float64)
    return common[:, np.ptp(common, axis=0) > 0]


def _has_ceiling(common: np.ndarray) -> bool:
    """A few columns, such as an age among ratings, may pass the ceiling of the rest."""
    peaks = common.max(axis=0)
    return not len(peaks) or bool(np.mean(peaks >= 0.95 * np.quantile(peaks, 0.9)) > 0.6)
