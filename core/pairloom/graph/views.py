"""Three views of the same rows, each a metric and a neighbour graph. No one view suits all data."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import scipy.sparse as sp

from pairloom.graph.neighbours import nearest_neighbours
from pairloom.graph.weights import as_sparse, local_weights
from pairloom.numeric.threads import side_by_side

WIDE, NARROW = 30, 10  # neighbours
ONE_WAY = 0.02  # what is left of an edge that its other end does not return
SPHERE = 0.3  # rows much nearer the centre than this are left there


@dataclass(frozen=True, eq=False)
class Metric:
    """Shrinks the directions in which neighbours differ, then pulls rows towards a sphere.

    Neighbours nearly always share a cluster, so their differences show what does not matter.
    """

    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray, neighbours: np.ndarray, power: float) -> Self:
        centre = X.mean(axis=0)
        steps = (X[neighbours] - X[:, None]).reshape(-1, X.shape[1]).astype(np.float64)
        noise, axes = np.linalg.eigh(steps.T @ steps / max(2 * len(steps), 1))
        noise = noise + (0.05 * noise.mean() or 1.0)
        whitened = (X - centre) @ (axes / np.sqrt(noise))
        spread, turn = np.linalg.eigh(whitened.T @ whitened / len(X))
        # A direction that varies no more overall than between neighbours is all noise.
        signal = np.maximum(1 - 1 / np.maximum(spread, 1), 0.01)
        axes = (axes * noise**-power) @ (turn * np.sqrt(signal))
        radius = np.sqrt(np.square((X - centre) @ axes).sum(axis=1).mean()) or 1.0
        return cls(centre, (axes / radius).astype(np.float32))

    def transform(self, X: np.ndarray) -> np.ndarray:
        points = (X - self.centre) @ self.axes
        return points / np.sqrt(np.square(points).sum(axis=1, keepdims=True) + SPHERE)


@dataclass(frozen=True, eq=False)
class View:
    """Coordinates, and the local-learning weights of each row's neighbours in them."""

    points: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray
    mutual: np.ndarray
    """() true if an edge needs both its ends to want it, which keeps hubs from joining clusters."""

    @classmethod
    def build(cls, points: np.ndarray, neighbours: np.ndarray, decay: float, mutual: bool) -> Self:
        ranks = np.arange(1, neighbours.shape[1] + 1, dtype=np.float32)
        weights = local_weights(points, neighbours) / ranks**decay
        return cls(points, neighbours, weights / weights.sum(axis=1)[:, None], np.array(mutual))

    def graph(self) -> sp.csr_array:
        """Return the symmetric edge weights."""
        M = as_sparse(self.neighbours, self.weights, len(self.points))
        return (M * M.T).sqrt() + ONE_WAY * (M + M.T) if self.mutual else M + M.T


def build_views(X: np.ndarray, seed: int) -> tuple[list[View], Metric]:
    """Return the plain, whitened and close views, and the metric of the whitened one."""
    neighbours = nearest_neighbours(X, WIDE, seed)[0]
    metric = Metric.fit(X, neighbours[:, :NARROW], power=0.5)
    whitened = metric.transform(X)
    in_whitened = nearest_neighbours(whitened, WIDE, seed)[0]
    close = Metric.fit(X, in_whitened[:, :2], power=0.6).transform(X)
    in_close = nearest_neighbours(close, NARROW, seed)[0]
    views = side_by_side(
        partial(View.build, X, neighbours, decay=0.5, mutual=False),
        partial(View.build, whitened, in_whitened, decay=0.5, mutual=True),
        partial(View.build, close, in_close, decay=1.0, mutual=True),
    )
    return views, metric
