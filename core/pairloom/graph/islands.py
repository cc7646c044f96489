"""Groups that lie far from all other rows. Neighbour graphs lose the small ones."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from pairloom.graph.neighbours import query_neighbours
from pairloom.numeric.kmeans import spread_seeds
from pairloom.numeric.membership import group_means

PATCHES, MOST_ISLANDS = 200, 30
GAP = 2.0  # in radii of the widest island
SMALLEST_SHARE = 0.005


def find_islands(points: np.ndarray, mass: np.ndarray, seed: int) -> np.ndarray:
    """Return the finest split whose narrowest gap is `GAP` times its widest part; often none.

    Strays too few to be a cluster go with the nearest island.
    """
    found = np.zeros(len(points), np.intp)
    if len(points) < 4:
        return found
    centres = spread_seeds(points.astype(float), PATCHES, seed)
    patch = query_neighbours(centres, points, 1)[0][:, 0]
    tree = linkage(centres, "single")
    # With most rows alone in their part, any gap would seem wide.
    for count in range(min(MOST_ISLANDS, len(points) // 3), 1, -1):
        part = np.unique(fcluster(tree, count, "maxclust")[patch], return_inverse=True)[1]
        means = group_means(points, part)
        squares = np.bincount(part, np.square(points - means[part]).sum(axis=1))
        large = np.bincount(part, mass) >= SMALLEST_SHARE * mass.sum()
        radius = np.sqrt((squares / np.bincount(part))[large].max())
        if len(means) == count and tree[1 - count, 2] > GAP * radius:
            return query_neighbours(means[large], means, 1)[0][part, 0].astype(np.intp)
    return found
