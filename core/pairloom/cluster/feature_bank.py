"""The ways of telling nodes apart that the answers may turn out to follow, in blocks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.metrics.pairwise import euclidean_distances

from pairloom.cluster.groupings import groupings, plainest
from pairloom.graph.cells import Cells
from pairloom.graph.views import View

LANDMARKS, HARMONICS = 150, 80
GROUPING_PRIOR = 0.15  # beside 1 for every other block


@dataclass(frozen=True, eq=False)
class FeatureBank:
    values: np.ndarray
    """(nodes, D) centred."""
    block: np.ndarray
    """(D,) the block of each column."""
    prior: np.ndarray
    """Each block's weight before any answer. With these, a node's variance is about one."""
    groupings: np.ndarray
    """(nodes, sum of counts) the memberships of all the groupings, side by side."""
    counts: np.ndarray
    plain: np.ndarray
    """For each grouping, true if its groups are plain to see."""

    @classmethod
    def build(cls, views: list[View], cells: list[Cells], seed: int) -> Self:
        plain = _standardised(views[0].points)
        whitened, ranks = _whitened(plain), rankdata(plain, axis=0).astype(np.float32)
        shapes = [ranks, whitened, *_curves(plain, views[1].points, ranks), *map(_harmonics, cells)]
        mixtures = list(groupings(plain, whitened, seed))
        blocks = [_standardised(block) for block in shapes + mixtures]
        prior = np.array([1.0] * len(shapes) + [GROUPING_PRIOR] * len(mixtures))
        block = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        prior /= prior.sum()
        # Each column's rank is weighed on its own, so that a few columns can come to decide.
        width = ranks.shape[1]
        block = np.append(np.arange(width), block[width:] + width - 1)
        prior = np.append(np.full(width, prior[0]), prior[1:])
        counts = np.array([mixture.shape[1] for mixture in mixtures])
        obvious = np.arange(len(counts)) == plainest(plain, mixtures)
        return cls(np.hstack(blocks), block, prior, np.hstack(mixtures), counts, obvious)

    def grouping(self, number: int) -> np.ndarray:
        """Return one grouping's (nodes, count) memberships."""
        end = self.counts[: number + 1].sum()
        return np.ascontiguousarray(self.groupings[:, end - self.counts[number] : end])


def _standardised(block: np.ndarray) -> np.ndarray:
    """Centre a block, and give it a total variance of one unless it is all rounding error."""
    size = np.abs(block).max(initial=0)
    block = block - block.mean(axis=0)
    spread = np.sqrt(np.square(block, dtype=float).sum(axis=1).mean())
    block = (block / (max(spread, 1e-3 * size) or 1.0)).astype(np.float32)
    return block * (np.abs(block) > 1e-8)  # tinier values would make float32 arithmetic crawl


def _whitened(points: np.ndarray) -> np.ndarray:
    spread, axes = np.linalg.eigh((points.T @ points).astype(float))
    return _standardised(points @ (axes / np.sqrt(spread + (1e-3 * spread.mean() or 1.0))))


def _curves(plain: np.ndarray, local: np.ndarray, ranks: np.ndarray) -> Iterator[np.ndarray]:
    """Borders in the whitened view, curved ones, and thresholds such as a tree would set."""
    yield local
    yield _kernel_features(euclidean_distances(plain, plain[:LANDMARKS], squared=True))
    yield _kernel_features(euclidean_distances(local, local[:LANDMARKS]))
    yield _kernel_features(cdist(ranks, ranks[:LANDMARKS], "cityblock"))


def _kernel_features(distances: np.ndarray) -> np.ndarray:
    """Return Nyström features of exp(-distance), given the distances to the first nodes."""
    kernel = np.exp(-2 * distances / (distances.mean() or 1.0)).astype(np.float32)
    values, vectors = np.linalg.eigh(kernel[: kernel.shape[1]].astype(float))
    return kernel @ (vectors[:, values > 1e-4] / np.sqrt(values[values > 1e-4])).astype(np.float32)


def _harmonics(cells: Cells) -> np.ndarray:
    """The smoothest functions on a view's graph, the smoother the larger."""
    links = (cells.links + 0.02 * cells.closeness).astype(float)
    root = np.sqrt(np.bincount(cells.home) / len(cells.home))[:, None]
    roughness, waves = np.linalg.eigh((np.diag(links.sum(axis=1)) - links) / root / root.T)
    waves = waves / root / np.sqrt(np.abs(roughness) + roughness[:7].max() + 1e-3)
    values = cells.basis() @ waves[:, 1 : HARMONICS + 1].astype(np.float32)
    return values / (np.linalg.norm(values, axis=1, keepdims=True) + 1e-30)
