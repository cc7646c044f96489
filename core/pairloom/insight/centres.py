"""Where clusters lie: their members, exemplars and centres."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from pairloom.numeric.membership import membership_matrix


def members_by_cluster(labels: np.ndarray) -> dict[int, np.ndarray]:
    """Return each cluster's rows in ascending order. Rows set aside (-1) belong to none."""
    order = np.argsort(labels, kind="stable")
    clusters, starts = np.unique(labels[order], return_index=True)
    groups = zip(clusters.tolist(), np.split(order, starts[1:]), strict=False)
    return {cluster: rows for cluster, rows in groups if cluster >= 0}


def exemplars(points: np.ndarray, count: int) -> list[int]:
    """Pick up to `count` distinct points, each the one that best stands for those left over.

    The first is the medoid. A cluster of two kinds thus shows both, in about their proportions.
    """
    distances = squareform(pdist(points)).astype(np.float32)
    chosen = [int(distances.sum(axis=1).argmin())]
    nearest = distances[chosen[0]]
    while len(chosen) < count and nearest.any():
        chosen.append(int(np.maximum(nearest - distances, 0).sum(axis=1).argmax()))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return chosen


class Centres:
    """The mean position of each cluster in the engine's embedding."""

    def __init__(self, embedding: np.ndarray, labels: np.ndarray) -> None:
        self.embedding = embedding
        sizes = np.bincount(labels[labels >= 0])
        self.clusters = np.flatnonzero(sizes)
        sums = membership_matrix(labels, len(sizes)) @ embedding
        self.positions = sums[self.clusters] / sizes[self.clusters, None]

    def closest(self, cluster: int) -> np.ndarray:
        """Return the other clusters, the nearest first."""
        offsets = self.positions - self.positions[self.clusters == cluster]
        ranked = self.clusters[np.argsort(np.linalg.norm(offsets, axis=1), kind="stable")]
        return ranked[ranked != cluster]

    def distances(self, rows: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        """Return how far each row is from the centre of the cluster given for it."""
        centres = self.positions[np.searchsorted(self.clusters, clusters)]
        return np.linalg.norm(self.embedding[rows] - centres, axis=1)
