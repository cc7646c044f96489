"""From any feature matrix to a few dense columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from pairloom.numeric.blocks import Matrix, as_matrix, row_blocks
from pairloom.numeric.copies import first_copies
from pairloom.numeric.reduce import Projection, principal_components
from pairloom.numeric.scaling import normalise_rows, safe_unit, squared_lengths

FEWEST_COMPONENTS, MOST_COMPONENTS = 50, 100
KEPT_VARIANCE, DENSE = 0.8, 0.9


@dataclass(frozen=True, eq=False)
class Embedding:
    """Centres narrow data; takes the leading principal components of wide data."""

    unit: np.ndarray
    """() a power of two that brings the values within the range of float32."""
    mean: np.ndarray
    """(d,) in that unit."""
    components: np.ndarray
    """(d, p), or (d, 0) for narrow data."""
    directional: np.ndarray
    """() true if the rows came with unit length, as TF-IDF does; they are given it again."""
    semantic: np.ndarray
    """() true if they also had no zeros to speak of, as a pretrained model's embeddings do."""

    @classmethod
    def fit(cls, X: Matrix, seed: int) -> Self:
        unit = safe_unit(X)
        X = as_matrix(X if unit == 1 else X / unit)
        n, d = X.shape
        if d <= MOST_COMPONENTS:
            mean = X.sum(axis=0, dtype=np.float64) / n
            return cls(np.array(unit), mean, np.empty((d, 0)), np.array(False), np.array(False))
        projection = principal_components(X, MOST_COMPONENTS, seed)
        lengths = squared_lengths(X)
        variance = lengths.mean() - projection.mean @ projection.mean
        enough = np.searchsorted(projection.eigenvalues.cumsum(), KEPT_VARIANCE * variance) + 1
        components = projection.components[:, : max(enough, FEWEST_COMPONENTS)]
        is_unit = np.isclose(lengths, 1, atol=1e-3)
        # Rows with nothing to compare are all one row, which lies off the sphere.
        others = np.flatnonzero(~is_unit & (lengths > 0))
        directional = is_unit.any() and not (len(others) and first_copies(X[others]).any())
        semantic = directional and (X != 0).sum(axis=1)[is_unit].mean() > DENSE * d
        flags = np.array(directional), np.array(semantic)
        return cls(np.array(unit), projection.mean, components.copy(), *flags)

    @property
    def width(self) -> int:
        return self.components.shape[1] or len(self.mean)

    @property
    def centre(self) -> np.ndarray:
        """The mean row, in the embedding's directions."""
        return self.mean @ self.components if self.components.size else self.mean

    def transform(self, X: Matrix) -> np.ndarray:
        """Return the (n, p) float32 coordinates of the rows of `X`."""
        X = as_matrix(X if self.unit == 1 else X / float(self.unit))
        if self.components.size:
            points = Projection(self.mean, self.components, np.empty(0)).transform(X)
            return normalise_rows(points) if self.directional else points
        points = np.empty(X.shape, np.float32)
        for rows in row_blocks(*X.shape):
            block = X[rows]
            points[rows] = (sp.csr_array(block).toarray() if sp.issparse(X) else block) - self.mean
        return points
