"""An inverted-file index: rows are filed in K-means cells, and a query visits the nearest cells.

The cells' centres are filed in regions in the same way, which keeps the cost of a query level
as the data grows. pynndescent takes about twice as long, and must first be compiled.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from pairloom.graph.neighbours_scan import scan
from pairloom.numeric.kmeans import lloyd
from pairloom.numeric.membership import group_means
from pairloom.numeric.threads import in_threads, n_threads

EMPTY = np.iinfo(np.int64).max
ROW_BITS = 0xFFFFFFFF
CELL_ROWS = 160
TRAINING_ROWS = 32
"""The rows of each cell that K-means sees."""
REGION_CELLS = 110
REGION_VISITS = 6
TARGET_RECALL = 0.987
MAX_VISITS = 32
"""Keeps the time linear on data with so little structure that the target recall is out of reach."""


def exact_keys(points: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """The keys (see `scan`) of each query's `k` nearest points."""
    everything = _Filed.by(points, np.zeros(len(points), np.int64), 1)

    def search(rows: np.ndarray) -> np.ndarray:
        return everything.search(queries[rows], np.zeros((len(rows), 1), np.int64), k)

    return _by_blocks(search, np.arange(len(queries)), np.empty((len(queries), k), np.int64))


def approximate_keys(
    points: np.ndarray, queries: np.ndarray, k: int, rng: np.random.Generator
) -> np.ndarray:
    """Like `exact_keys`, visiting as many cells as a sample of the queries shows to be needed."""
    cells = _Cells.train(points, rng)
    sample = queries[rng.choice(len(queries), min(len(queries), 300), replace=False)]
    truth = points[exact_keys(points, sample, k).ravel() & ROW_BITS]
    wanted = cells.nearest(truth, 1).reshape(len(sample), k, 1)
    recall = (cells.nearest(sample, MAX_VISITS)[:, None] == wanted).mean(axis=(0, 1)).cumsum()
    n_visits = min(max(int(np.searchsorted(recall, TARGET_RECALL)) + 1, 4), MAX_VISITS)

    visits = cells.nearest(queries, n_visits)
    homes = visits if queries is points else cells.nearest(points, 1)
    filed = _Filed.by(points, homes[:, 0], cells.count)
    # Queries that lie close together visit the same cells, so they are searched together.
    best = _by_blocks(
        lambda rows: filed.search(queries[rows], visits[rows], k),
        _group(visits[:, 0], cells.count)[0],
        np.empty((len(queries), k), np.int64),
    )
    short = np.flatnonzero(best[:, -1] == EMPTY)
    best[short] = exact_keys(points, queries[short], k)
    return best


@dataclass(frozen=True)
class _Filed:
    """Points, listed cell by cell."""

    points: np.ndarray
    members: np.ndarray
    start: np.ndarray

    @classmethod
    def by(cls, points: np.ndarray, cells: np.ndarray, count: int) -> Self:
        return cls(points, *_group(cells, count))

    def search(self, queries: np.ndarray, visits: np.ndarray, k: int) -> np.ndarray:
        """The keys of each query's `k` nearest points in the cells that it visits."""
        best = np.full((len(queries), k), EMPTY)
        # The nearest cells go first: they set a bar that few of the later points pass.
        for cells in (visits[:, :1], visits[:, 1:4], visits[:, 4:]):
            order, start = _group(cells.ravel(), len(self.start) - 1)
            visitors = order // cells.shape[1]
            scan(self.points, self.members, self.start, queries, visitors, start, best)
        return best


@dataclass(frozen=True)
class _Cells:
    regions: np.ndarray
    centres: _Filed

    @classmethod
    def train(cls, points: np.ndarray, rng: np.random.Generator) -> Self:
        n_cells = len(points) // CELL_ROWS + 1
        sample = points[rng.permutation(len(points))[: n_cells * TRAINING_ROWS]]
        region = _kmeans(sample, n_cells // REGION_CELLS + 1)
        parts = [sample[region == each] for each in np.unique(region)]
        centres = [
            group_means(part, _kmeans(part, len(part) // TRAINING_ROWS + 1)) for part in parts
        ]
        filed_in = np.repeat(np.arange(len(parts)), [len(each) for each in centres])
        return cls(group_means(sample, region), _Filed.by(np.vstack(centres), filed_in, len(parts)))

    @property
    def count(self) -> int:
        """The number of cells. The last is empty, and stands in when too few others are found."""
        return len(self.centres.points) + 1

    def nearest(self, queries: np.ndarray, n_cells: int) -> np.ndarray:
        def search(rows: np.ndarray) -> np.ndarray:
            block, n_regions = queries[rows], min(REGION_VISITS, len(self.regions))
            regions = exact_keys(self.regions, block, n_regions) & ROW_BITS
            found = self.centres.search(block, regions, n_cells) & ROW_BITS
            return np.minimum(found, self.count - 1)

        found = np.empty((len(queries), n_cells), np.int32)
        return _by_blocks(search, np.arange(len(queries)), found)


def _kmeans(shuffled: np.ndarray, count: int) -> np.ndarray:
    """Each point's cell after a few of Lloyd's steps from the first `count` points."""
    centred = shuffled - shuffled.mean(axis=0, dtype=np.float64)
    return lloyd(centred, centred[:count], 5)[0]


def _group(cells: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions sorted by cell, and where each cell starts among them."""
    order = np.argsort(cells.astype(np.min_scalar_type(count)), kind="stable")  # a radix sort
    return order, np.concatenate([[0], np.bincount(cells, minlength=count).cumsum()])


def _by_blocks(
    search: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, out: np.ndarray
) -> np.ndarray:
    """Fill `out` a block of `rows` at a time."""

    def fill(block: np.ndarray) -> None:
        out[block] = search(block)

    in_threads(fill, np.array_split(rows, n_threads() * (len(rows) // (16384 * n_threads()) + 1)))
    return out
