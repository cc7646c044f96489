"""The work that no pair changes, kept so that an update need not repeat it."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from scipy.sparse.csgraph import connected_components

from pairloom.cluster.consensus import with_unaided
from pairloom.cluster.ensemble import Ensemble
from pairloom.graph.cells import Cells
from pairloom.graph.geometry import N_VIEWS, Geometry, flatten, restore

FEWEST_CELLS, CELLS_PER_CLUSTER, MOST_CELLS = 200, 3, 1000
REMEMBERED = 3
MOST_ISLANDS = 200


class Groundwork:
    """The geometry, with the cells and ensembles for the latest few numbers of clusters.

    Copies of a model share one. All it remembers follows from the geometry and the seed, and its
    dictionaries are replaced, never edited, so threads that race only repeat some work.
    """

    def __init__(self, geometry: Geometry, seed: int) -> None:
        self.geometry, self.seed = geometry, seed
        self._cells: tuple[int, list[Cells]] = (0, [])
        self._ensembles: dict[int | None, Ensemble] = {}

    def ensemble(self, n_clusters: int | None) -> Ensemble:
        found = self._ensembles.get(n_clusters)
        if found is None:
            count = n_clusters or min(self._count_islands(), MOST_ISLANDS)
            found = with_unaided(Ensemble.build(self._tile(count), n_clusters, count, self.seed))
            self._ensembles = dict([*self._ensembles.items(), (n_clusters, found)][-REMEMBERED:])
        return found

    def to_arrays(self) -> dict[str, np.ndarray]:
        count, cells = self._cells
        arrays = self.geometry.to_arrays() | {"seed": np.array(self.seed), "cells": np.array(count)}
        for number, view in enumerate(cells):
            arrays |= flatten(f"cells{number}", view)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        groundwork = cls(Geometry.from_arrays(arrays), int(arrays["seed"]))
        cells = [restore(f"cells{number}", Cells, arrays) for number in range(N_VIEWS)]
        groundwork._cells = (int(arrays["cells"]), cells)
        return groundwork

    def _count_islands(self) -> int:
        return connected_components(self.geometry.views[0].graph(), directed=False)[0]

    def _tile(self, n_clusters: int) -> list[Cells]:
        # In steps of 100, so that one cluster more or fewer seldom changes the cells.
        wanted = -(-CELLS_PER_CLUSTER * n_clusters // 100) * 100
        room = max(len(self.geometry.nodes) // 2, CELLS_PER_CLUSTER * n_clusters, 40)
        count = min(max(wanted, FEWEST_CELLS), MOST_CELLS, room)
        known, cells = self._cells
        if known != count:
            views = self.geometry.views
            cells = [Cells.build(view, count, self.seed, view is views[-1]) for view in views]
            self._cells = (count, cells)
        return cells
