"""The slow things that follow from the data alone: the fitted engine and the map."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache as once
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Self

import numpy as np

from pairloom.cluster import LocalClustering
from pairloom.data import Features, own_coordinates
from pairloom.graph.geometry import Geometry
from pairloom.layout import provisional_layout
from pairloom.numeric.progress import Progress, part_of
from pairloom.numeric.threads import blas_on_one_thread, side_by_side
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

    @property
    def geometry(self) -> Geometry:
        return self._precomputed.geometry

    def derive(self, features: Features, progress: Progress | None) -> None:
        """Get ready for `update`, as `from_arrays` does."""
        self._derive(self._validate(features.matrix, reset=True), progress)
        self.blank_ = np.flatnonzero(features.blank)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return super().to_arrays() | {"blank_rows": self.blank_}

    def from_arrays(self, arrays: Mapping[str, np.ndarray]) -> Self:
        self.blank_ = arrays["blank_rows"]
        return super().from_arrays(arrays)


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
        self.model = ProjectModel(n_clusters=n_clusters, random_state=seed)
        self._job: jobs.Job | None = None
        self._draft: np.ndarray | None = None
        if cache and (arrays := cache.load(self.key)):
            self.model.from_arrays(arrays)
            return
        features = source.features(progress and part_of(progress, 0.0, 0.2))
        self.model.derive(features, progress and part_of(progress, 0.2, 1.0))
        if cache:  # a stored project will be shown
            arrays = self.model.to_arrays()
            with blas_on_one_thread():
                side_by_side(self.model.update, self.draft, lambda: cache.save(self.key, arrays))

    def layout(self) -> Layout:
        """Return the best map so far, starting UMAP if need be. Never waits for it."""
        if self._own is not None:
            return Layout(self._own, f"{self.key}-own", final=True)
        job = self._job = self._job or jobs.start_layout(
            self.model.embedding_, self.draft, self.seed, self._cache, f"{self.key}-umap"
        )
        if job.state == "done":
            return Layout(job.result, f"{self.key}-umap", final=True)
        failed = job.state != "running"
        return Layout(self.draft(), f"{self.key}-draft", False, job.share, job.message, failed)

    @cached_property
    def _own(self) -> np.ndarray | None:
        return own_coordinates(self.source.dataset, self.source.schema)

    def draft(self) -> np.ndarray:
        if self._draft is None:
            self._draft = provisional_layout(self.model.geometry)
        return self._draft
