"""The map drawn again, from the rows as the answers have taught the engine to see them."""

from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from pairloom.graph.weights import as_sparse
from pairloom.layout.distinct import Distinct
from pairloom.layout.final import MESSAGE, refined
from pairloom.numeric.blocks import row_blocks
from pairloom.numeric.progress import Progress

BRIDGES, TRIES = slice(2, 6), 6
REACH = 0.45  # of the usual distance between two rows


def learned_layout(points: np.ndarray, seed: int, progress: Progress) -> np.ndarray:
    """Coordinates (n, 2). The first map's neighbours are of no use in the new metric."""
    progress(0.0, MESSAGE)
    distinct = Distinct.of(points, seed)
    distinct = replace(distinct, neighbours=_bridged(distinct.points, distinct.neighbours, seed))
    return refined(distinct, seed, progress)


def _bridged(points: np.ndarray, neighbours: np.ndarray, seed: int) -> np.ndarray:
    """Swap a few of each row's neighbours for rows of its learned kind on other islands.

    A tight island has no neighbours outside itself, so UMAP would scatter a cluster of several.
    """
    rng, found = np.random.default_rng(seed), neighbours.copy()
    links = as_sparse(found, np.ones(found.shape, np.float32), len(points))
    island = connected_components(links, directed=False)[1]
    reach = REACH**2 * 2 * points.var(axis=0).sum()
    for block in row_blocks(len(points), TRIES * points.shape[1]):
        own = np.arange(*block.indices(len(points)))[:, None]
        for place in range(found.shape[1])[BRIDGES]:
            tried = rng.integers(len(points), size=(len(own), TRIES))
            near = np.square(points[tried] - points[own]).sum(axis=2) < reach
            near &= (island[tried] != island[own]) & (tried[..., None] != found[block, None]).all(
                axis=2
            )
            first = np.take_along_axis(tried, near.argmax(axis=1)[:, None], axis=1)[:, 0]
            found[block, place] = np.where(near.any(axis=1), first, found[block, place])
    return found
