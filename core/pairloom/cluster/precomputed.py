"""The work that no answer changes, kept so that an update need not repeat it."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Self

import numpy as np

from pairloom.cluster.consensus import with_unaided
from pairloom.cluster.ensemble import Ensemble
from pairloom.cluster.feature_bank import FeatureBank
from pairloom.cluster.nearby import Terrain
from pairloom.graph.cells import Cells
from pairloom.graph.geometry import N_VIEWS, Geometry, flatten, restore
from pairloom.numeric.blocks import Matrix
from pairloom.numeric.progress import Progress
from pairloom.numeric.threads import blas_on_one_thread, in_threads

FEWEST_CELLS, CELLS_PER_CLUSTER, MOST_CELLS = 200, 2, 1000
REMEMBERED = 3


class Precomputed:
    """The geometry and the feature bank, with ensembles for the latest few numbers of clusters.

    Copies of a model share one. All it remembers follows from the geometry and the seed, and its
    dictionaries are replaced, never edited, so threads that race only repeat some work.
    """

    def __init__(
        self, geometry: Geometry, cells: list[Cells], bank: FeatureBank, seed: int
    ) -> None:
        self.geometry, self.cells, self.bank, self.seed = geometry, cells, bank, seed
        self._ensembles: dict[tuple[int | None, bytes], Ensemble] = {}
        self._tilings: dict[int, list[Cells]] = {}

    @classmethod
    def build(cls, X: Matrix, seed: int, progress: Progress) -> Self:
        geometry = Geometry.build(X, seed, progress)
        cells = _tile(geometry, min(FEWEST_CELLS, max(len(geometry.nodes) // 2, 40)), seed)
        # The bank is mostly Python on one core, and anchoring is compiled code on all the others.
        with blas_on_one_thread(), ThreadPoolExecutor(1) as pool:
            bank = pool.submit(FeatureBank.build, geometry.views, cells, seed)
            geometry.anchor_rows(progress)
            progress(0.9, "Forming the clusters")
        return cls(geometry, cells, bank.result(), seed)

    @cached_property
    def terrain(self) -> Terrain:
        """Only labels need it."""
        return Terrain.build(*self.geometry.views[:2])

    def ensemble(self, n_clusters: int | None, live: np.ndarray) -> Ensemble:
        """Return the runs for this number of clusters, less any island that has no live node."""
        geometry = self.geometry
        inhabited = np.bincount(geometry.island, live) > 0
        key = (n_clusters, inhabited.tobytes())
        found = self._ensembles.get(key)
        if found is None:
            cells, wanted = self.cells, CELLS_PER_CLUSTER * (n_clusters or 0)
            if wanted > len(cells[0]):
                # In steps of 100, so that one cluster more or fewer seldom changes the cells.
                count = min(-(-wanted // 100) * 100, MOST_CELLS)
                cells = self._tilings.get(count) or _tile(geometry, count, self.seed)
                self._tilings = dict([*self._tilings.items(), (count, cells)][-REMEMBERED:])
            found = with_unaided(
                Ensemble.build(geometry, cells, self.bank, n_clusters, inhabited, self.seed)
            )
            self._ensembles = dict([*self._ensembles.items(), (key, found)][-REMEMBERED:])
        return found

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = self.geometry.to_arrays() | flatten("bank", self.bank)
        for number, view in enumerate(self.cells):
            arrays |= flatten(f"cells{number}", view)
        return arrays | {"seed": np.array(self.seed)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        cells = [restore(f"cells{number}", Cells, arrays) for number in range(N_VIEWS)]
        bank = restore("bank", FeatureBank, arrays)
        return cls(Geometry.from_arrays(arrays), cells, bank, int(arrays["seed"]))


def _tile(geometry: Geometry, count: int, seed: int) -> list[Cells]:
    mass, island = geometry.mass, geometry.island
    with blas_on_one_thread():
        return in_threads(lambda view: Cells.build(view, mass, island, count, seed), geometry.views)
