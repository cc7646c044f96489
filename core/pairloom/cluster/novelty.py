"""How unlike every clustered row a new row is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pairloom.graph.geometry import Geometry
from pairloom.graph.neighbours import query_neighbours
from pairloom.numeric.blocks import Matrix

NEIGHBOURS, USUAL_SHARE, SAMPLE = 3, 0.95, 2000


@dataclass(frozen=True, eq=False)
class Novelty:
    """The mean distance to the nearest few live nodes, over that of nearly all the nodes."""

    geometry: Geometry
    points: np.ndarray
    usual: float

    @classmethod
    def fit(cls, geometry: Geometry, live: np.ndarray) -> Self:
        points = geometry.views[0].points[live if live.any() else ~live]
        own = query_neighbours(points, points[:SAMPLE], NEIGHBOURS + 1)[1][:, 1:]
        usual = np.quantile(own.mean(axis=1), USUAL_SHARE) if own.size else 0
        return cls(geometry, points, float(usual) or 1.0)

    def score(self, X: Matrix) -> np.ndarray:
        distances = query_neighbours(self.points, self.geometry.embedding.transform(X), NEIGHBOURS)[
            1
        ]
        return distances.mean(axis=1) / self.usual
