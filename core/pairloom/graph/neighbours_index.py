"""An inverted-file index: rows are filed in K-means cells, and a query visits the nearest cells."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numba import config

from pairloom.graph.neighbours import cell_means
from pairloom.graph.neighbours_scan import scan

EMPTY = np.iinfo(np.int64).max
ROW_BITS = 0xFFFFFFFF
CELL_ROWS = 160
TARGET_RECALL = 0.99
MAX_VISITS = 64
"""Keeps the time linear on data with so little structure that the target recall is out of reach."""


def exact_keys(points: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """The keys (see `scan`) of each query's `k` nearest points, from one cell that holds all."""
    members, bounds = np.arange(len(points)), np.array([0, len(points)])
    best = np.full((len(queries), k), EMPTY)

    def search(start: int) -> None:
        visitors = np.arange(start, min(start + 2048, len(queries)))
        scan(points, members, bounds, queries, visitors, np.array([0, len(visitors)]), best)

    with ThreadPoolExecutor(config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
        list(pool.map(search, range(0, len(queries), 2048)))
    return best


def approximate_keys(
    points: np.ndarray, queries: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """Like `exact_keys`, visiting as many cells as a sample of the queries shows to be needed."""
    cells = _Cells.build(points, rng)
    sample = queries[rng.choice(len(queries), min(len(queries), 400), replace=False)]
    n_visits = cells.visits_needed(sample, exact_keys(points, sample, k) & ROW_BITS)
    # Queries that lie close together visit the same cells, so they are searched together.
    order = cells.members if queries is points else np.arange(len(queries))
    best = np.empty((len(queries), k), np.int64)

    def search(rows: np.ndarray) -> None:
        best[rows] = cells.search(points, queries[rows], k, n_visits)

    with ThreadPoolExecutor(config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
        list(pool.map(search, np.array_split(order, max(4, len(queries) // 16384))))
    short = np.flatnonzero(best[:, -1] == EMPTY)
    best[short] = exact_keys(points, queries[short], k)
    return best


@dataclass(frozen=True)
class _Cells:
    centres: np.ndarray
    home: np.ndarray
    members: np.ndarray
    start: np.ndarray

    @classmethod
    def build(cls, points: np.ndarray, rng: np.random.Generator) -> "_Cells":
        n = len(points)
        count = max(1, min(n // CELL_ROWS, int(4 * n**0.5)))
        sample = points[rng.choice(n, min(n, 32 * count), replace=False)]
        centres = sample[:count]
        for _ in range(4):
            centres = cell_means(sample, exact_keys(centres, sample, 1)[:, 0] & ROW_BITS)
        home = exact_keys(centres, points, 1)[:, 0] & ROW_BITS
        return cls(centres, home, *_group(home, len(centres)))

    def visits_needed(self, sample: np.ndarray, truth: np.ndarray) -> int:
        nearest = exact_keys(self.centres, sample, min(MAX_VISITS, len(self.centres))) & ROW_BITS
        found = (nearest[:, None, :] == self.home[truth][:, :, None]).mean(axis=(0, 1))
        needed = int(np.searchsorted(found.cumsum(), TARGET_RECALL)) + 1
        return min(max(needed, 4), nearest.shape[1])

    def search(self, points: np.ndarray, queries: np.ndarray, k: int, n_visits: int) -> np.ndarray:
        nearest = exact_keys(self.centres, queries, n_visits) & ROW_BITS
        best = np.full((len(queries), k), EMPTY)
        # The nearest cells go first: they set a bar that few of the later points pass.
        for visits in (nearest[:, :2], nearest[:, 2:]):
            order, start = _group(visits.ravel(), len(self.centres))
            scan(points, self.members, self.start, queries, order // visits.shape[1], start, best)
        return best


def _group(cells: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions sorted by cell, and where each cell starts among them."""
    order = np.argsort(cells.astype(np.min_scalar_type(count)), kind="stable")  # a radix sort
    return order, np.concatenate([[0], np.bincount(cells, minlength=count).cumsum()])
