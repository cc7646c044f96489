"""The slow things that follow from the data alone: the fitted engine and the map."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache as once
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Self

import numpy as np

from pairloom.cluster import LocalClustering
from pairloom.cluster.precomputed import MAP_NEIGHBOURS, Precomputed
from pairloom.data import own_coordinates
from pairloom.graph.geometry import Geometry
from pairloom.graph.neighbours import Neighbours, nearest_neighbours
from pairloom.layout import provisional_layout
from pairloom.numeric.progress import Progress, part_of
from pairloom.project import jobs
from pairloom.project.cache import ArrayCache, content_key
from pairloom.project.source import Source

COMPUTING_PACKAGES = ("numeric", "data", "graph", "cluster", "encode", "layout")


@dataclass(frozen=True, eq=False)
class Layout:
    xy: np.ndarray
    key: str
    """Changes whenever the positions do."""
    final: bool
    share: float = 1.0
    message: str = ""
    """What the worker is doing, or why it failed."""
    failed: bool = False


@once
def code_key() -> str:
    """A hash of the code behind cached arrays, so that no upgrade is served a stale result."""
    root = Path(__file__).parents[1]
    files = sorted(path for name in COMPUTING_PACKAGES for path in (root / name).rglob("*.py"))
    libraries = [version(name) for name in ("numpy", "scipy", "scikit-learn", "icu4py")]
    return content_key([path.read_bytes() for path in files], libraries)


class ProjectModel(LocalClustering):
    """The engine, with the rows that gave it nothing to go on, so that both are cached as one."""

    blank_: np.ndarray
    taught = ""
    """The key of the `Teaching` that it was last given."""

    def to_arrays(self) -> dict[str, np.ndarray]:
        return super().to_arrays() | {"blank_rows": self.blank_}

    def from_arrays(self, arrays: Mapping[str, np.ndarray]) -> Self:
        self.blank_ = arrays["blank_rows"]
        return super().from_arrays(arrays)


class MappedModel(ProjectModel):
    """A stored project will be shown, so its draft map is drawn while the engine is fitted.

    The rest of the fit is mostly on one core, and the map needs only the embedding.
    """

    draft_: np.ndarray

    def to_arrays(self) -> dict[str, np.ndarray]:
        return super().to_arrays() | {"draft": self.draft_}

    def from_arrays(self, arrays: Mapping[str, np.ndarray]) -> Self:
        self.draft_ = arrays["draft"]
        return super().from_arrays(arrays)

    def _precompute(self, geometry: Geometry, seed: int) -> Precomputed:
        def draw(points: np.ndarray) -> tuple[Neighbours, np.ndarray]:
            neighbours = nearest_neighbours(points, MAP_NEIGHBOURS, seed)
            return neighbours, provisional_layout(points, neighbours)

        with ThreadPoolExecutor(1) as pool:
            drawing = pool.submit(draw, geometry.rows.points)
            precomputed = super()._precompute(geometry, seed)
        precomputed.neighbours, self.draft_ = drawing.result()
        return precomputed


class Derived:
    def __init__(
        self,
        source: Source,
        n_clusters: int | str,
        seed: int,
        cache: ArrayCache | None,
        progress: Progress | None = None,
    ) -> None:
        self.source, self.seed, self._cache = source, seed, cache
        self.key = content_key(source.key, n_clusters, seed, code_key())
        self.model = (MappedModel if cache else ProjectModel)(
            n_clusters=n_clusters, random_state=seed
        )
        self._job: jobs.Job | None = None
        if cache and (arrays := cache.load(self.key)):
            self.model.from_arrays(arrays)
            return
        features = source.features(progress and part_of(progress, 0.0, 0.2))
        self.model.fit(features.matrix, progress=progress and part_of(progress, 0.2, 1.0))
        self.model.blank_ = np.flatnonzero(features.blank)
        if cache:
            cache.save(self.key, self.model.to_arrays())

    def layout(self) -> Layout:
        """Return the best map so far, starting UMAP if need be. Never waits for it."""
        if self._own is not None:
            return Layout(self._own, f"{self.key}-own", final=True)
        graph = (self.model.embedding_, self.model.neighbours_)
        job = self._job = self._job or jobs.start_layout(
            *graph, self.seed, self._cache, f"{self.key}-umap"
        )
        if job.state == "done":
            return Layout(job.result, f"{self.key}-umap", final=True)
        failed = job.state != "running"
        return Layout(self.draft, f"{self.key}-draft", False, job.share, job.message, failed)

    @cached_property
    def _own(self) -> np.ndarray | None:
        return own_coordinates(self.source.dataset, self.source.schema)

    @cached_property
    def draft(self) -> np.ndarray:
        if isinstance(self.model, MappedModel):
            return self.model.draft_
        return provisional_layout(self.model.embedding_, self.model.neighbours_)
