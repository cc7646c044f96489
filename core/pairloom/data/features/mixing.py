"""Text or vectors beside other kinds of feature, scaled so that neither drowns the other."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pairloom.data.dataset import Dataset
from pairloom.data.features.fitted import Encoder, Fitted, content_order, sample_rows
from pairloom.numeric import scaling
from pairloom.numeric.blocks import Matrix

MIXED_COMPONENTS = 100


@dataclass(frozen=True)
class Weighted:
    """Another encoder's output, projected if it is sparse, and scaled."""

    inner: Encoder
    axes: np.ndarray | None
    weight: np.float32

    def encode(self, dataset: Dataset) -> Matrix:
        return _projected(self.inner.encode(dataset), self.axes) * self.weight


def weighted(block: Fitted, variance: float) -> Fitted:
    from pairloom.numeric.reduce import principal_components  # SciPy's solvers are slow to import

    axes, names = None, block.names
    if sparse.issparse(block.matrix):
        # Rounding alone turns the axes of equal variance, so the rows must come in one order.
        rows = block.matrix[content_order(block.matrix)]
        axes = principal_components(rows, MIXED_COMPONENTS, 0).components.astype(np.float32)
        names = [f"theme {index + 1}" for index in range(axes.shape[1])]
    matrix = _projected(block.matrix, axes)
    weight = np.float32(np.sqrt(variance / (total_variance(matrix) or 1.0)))
    return Fitted(matrix * weight, names, block.report, Weighted(block.encoder, axes, weight))


def _projected(matrix: Matrix, axes: np.ndarray | None) -> Matrix:
    return matrix if axes is None else scaling.normalise_rows(matrix @ axes)


def total_variance(matrix: Matrix) -> float:
    return float(np.var(matrix[sample_rows(matrix)], axis=0, dtype=np.float64).sum())
