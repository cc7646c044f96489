"""Many runs of K-means on the same rows, each from its own random start."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numba import config

from pairloom.encode.centred_rows import CentredRows, aligned_zeros
from pairloom.encode.compiled_kmeans import lloyd, nearest
from pairloom.errors import InputError
from pairloom.numeric.copies import first_copies

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class KMeans:
    """What all runs share."""

    rows: CentredRows
    n_clusters: int
    spherical: bool
    max_iter: int
    tolerance: float

    def draw_start(self, rng: np.random.Generator) -> np.ndarray:
        """Return the positions of `n_clusters` random rows that differ from one another."""
        n = len(self.rows.squares)
        if self.n_clusters <= n:
            start = rng.choice(n, self.n_clusters, replace=False)
            differ = len(np.unique(first_copies(self.rows.take(start)))) == self.n_clusters
            if differ and self._usable[start].all():
                return start
        distinct, counts = self._distinct
        if len(distinct) < self.n_clusters:
            raise InputError(
                f"{self.n_clusters:,} clusters need as many distinct rows, but the data has"
                f" {len(distinct):,} (n_samples={n:,}). Ask for fewer clusters."
            )
        return rng.choice(distinct, self.n_clusters, replace=False, p=counts / counts.sum())

    def improve(
        self, centres: np.ndarray, fixed: np.ndarray | None = None
    ) -> tuple[np.ndarray, int]:
        """Return the centres that Lloyd's algorithm reaches from these, and its iterations."""
        centres = _padded(centres, self.rows)
        sums = np.zeros((len(centres), centres.shape[1] + 2)) if fixed is None else fixed.copy()
        every = np.arange(len(self.rows.squares), dtype=np.uint32)
        return centres, lloyd(
            self.rows, every, centres, sums, self.spherical, self.max_iter, self.tolerance
        )

    @cached_property
    def _usable(self) -> np.ndarray:
        """A row of zeros has no direction, so no cosine run can start from it."""
        return (self.rows.squares > 0) | (not self.spherical)

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(first_copies(self.rows.stored())[self._usable], return_counts=True)


def assign(rows: CentredRows, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's nearest centre and its squared distance from it."""
    n = len(rows.squares)
    labels, errors, margins = (
        np.empty(n, np.int32),
        np.empty(n, np.float32),
        np.empty(n, np.float32),
    )
    nearest(rows, np.arange(n, dtype=np.uint32), _padded(centres, rows), labels, errors, margins)
    return labels, errors


def each_run(function: Callable[[int], T], n_runs: int, n_jobs: int | None) -> Iterator[T]:
    """Yield `function(0)`, `function(1)` and so on, worked out in threads."""
    threads = n_jobs if n_jobs and n_jobs > 0 else config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(function, range(n_runs))
    finally:
        pool.shutdown(cancel_futures=True)


def _padded(centres: np.ndarray, rows: CentredRows) -> np.ndarray:
    padded = aligned_zeros(len(centres), len(rows.origin))
    padded[:, : centres.shape[1]] = centres
    return padded
