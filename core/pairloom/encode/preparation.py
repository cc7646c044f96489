"""The paper's steps before K-means: TF-IDF, row and column scaling, principal components."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import scipy.sparse as sp

from pairloom.errors import InputError
from pairloom.numeric import scaling
from pairloom.numeric.blocks import Matrix, as_matrix
from pairloom.numeric.reduce import Projection, principal_components

EIGENVALUE_POWERS = {"plain": 0.0, "standardised": -0.5, "weighted": 1.0}


@dataclass(frozen=True, eq=False)
class Preparation:
    """The fitted steps, in the order they are applied. One that is None is skipped."""

    unit: float = 1.0
    idf: np.ndarray | None = None
    normalise_rows: bool = False
    moments: tuple[np.ndarray, np.ndarray] | None = None
    projection: Projection | None = None
    damping: tuple[np.ndarray, np.ndarray] | None = None
    """Directions that must-links have shown not to matter, and the share of each to remove."""

    @classmethod
    def fit(cls, X: Matrix, parameters: Mapping[str, Any], seed: int) -> Self:
        """Fit the steps that these parameters of the encoder ask for."""
        tfidf, standardise = parameters.get("tfidf"), parameters.get("standardise")
        n_components = parameters.get("n_components")
        X = as_matrix(X)
        if tfidf and X.min() < 0:
            raise InputError(
                "Negative values in data: TF-IDF is for counts. Choose a recipe without it."
            )
        idf = scaling.inverse_document_frequency(X) if tfidf else None
        steps = cls(scaling.safe_unit(X), idf, bool(parameters.get("normalise_rows")))
        if n_components is None:
            moments = scaling.column_moments(steps.apply(X)) if standardise else None
            return replace(steps, moments=moments)

        correlation = bool(standardise) or parameters.get("pca") == "correlation"
        projection = principal_components(
            steps.apply(X), n_components, seed, correlation=correlation
        )
        power = EIGENVALUE_POWERS[parameters.get("component_scaling", "plain")]
        variances = projection.eigenvalues
        if power > 0:  # only their ratios matter, and whole eigenvalues could overflow
            variances = variances / (variances[0] or 1)
        weights = np.power(variances, power, out=np.zeros(len(variances)), where=variances > 0)
        return replace(
            steps, projection=replace(projection, components=projection.components * weights)
        )

    def apply(self, X: Matrix) -> Matrix:
        """Return the prepared rows. Sparse rows stay sparse, and so still lack `centring`."""
        X = as_matrix(X)
        if self.unit != 1:
            X = X / self.unit
        if self.idf is not None:
            X = scaling.tfidf(X, self.idf)
        elif self.normalise_rows:
            X = scaling.normalise_rows(X)
        if self.moments is not None:
            X = scaling.standardise(X, *self.moments)
        return self.damp(X if self.projection is None else self.projection.transform(X))

    def damp(self, X: Matrix) -> Matrix:
        """Apply the last step alone."""
        if self.damping is None:
            return X
        directions, shares = self.damping
        return X - (X @ directions.T * shares.astype(np.float32)) @ directions

    def centring(self, prepared: Matrix) -> np.ndarray:
        """Return what has yet to be subtracted from each of the rows that `apply` gave."""
        if self.moments is not None and sp.issparse(prepared):
            return self.moments[0] / self.moments[1]
        return np.zeros(prepared.shape[1])
