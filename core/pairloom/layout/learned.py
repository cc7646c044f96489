"""The map drawn again, from the rows as the answers have taught the engine to see them."""

import numpy as np

from pairloom.graph.neighbours import nearest_neighbours
from pairloom.layout.distinct import N_NEIGHBOURS
from pairloom.layout.final import umap_layout
from pairloom.numeric.progress import Progress


def learned_layout(points: np.ndarray, seed: int, progress: Progress | None = None) -> np.ndarray:
    """Coordinates (n, 2). The first map's neighbours are of no use in the new metric."""
    return umap_layout(points, nearest_neighbours(points, N_NEIGHBOURS, seed), seed, progress)
