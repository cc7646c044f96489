"""What the named rows say about the rows around them: a Gaussian process that is only local.

The learner needs several rows of a class to tell what marks it out. Among many classes there are
seldom more than a few, and then nearness, along the neighbour graph, is the better guide.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pairloom.graph.views import View
from pairloom.graph.weights import as_sparse, normalised

SMOOTHING, SMOOTHING_STEPS, SMOOTHED_NEIGHBOURS = 0.6, 4, 8
FEW_KINDS, MANY_KINDS = 4, 40  # it counts for nothing, and in full
MOST_ROWS = 700
NOISE = 0.01
SHARPNESS = 2
SHADOW = 0.8  # of the gap between two nodes: how much of it one label does not bridge


@dataclass(frozen=True, eq=False)
class Terrain:
    """The nodes, each drawn towards its neighbours so that thin bridges count for less."""

    points: np.ndarray
    """(nodes, d) with a mean squared distance of one."""
    neighbours: np.ndarray
    gaps: np.ndarray
    """The distance to each of the neighbours."""

    @classmethod
    def build(cls, plain: View, whitened: View) -> Self:
        points, neighbours = np.hstack([_smoothed(plain), _smoothed(whitened)]), whitened.neighbours
        gaps = [np.linalg.norm(points - points[column], axis=1) for column in neighbours.T]
        return cls(points, neighbours, np.array(gaps, np.float32).T.reshape(neighbours.shape))

    def distances(self, nodes: np.ndarray) -> np.ndarray:
        """Return the (all nodes, these nodes) distances."""
        lengths = np.einsum("ij,ij->i", self.points, self.points)
        squares = self.points @ (-2 * self.points[nodes].T)
        squares += lengths[:, None]
        squares += lengths[nodes]
        return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


@dataclass(frozen=True, eq=False)
class Nearby:
    terrain: Terrain
    scores: np.ndarray
    """(nodes, K)."""
    held_out: np.ndarray
    """(m, K) each named row's scores as the others predict them."""
    remoteness: np.ndarray
    """(nodes,) the distance to the nearest named row."""
    weight: float
    """From 0 to 1: the more kinds there are, the more it counts."""

    @classmethod
    def fit(cls, terrain: Terrain, nodes: np.ndarray, targets: np.ndarray, kinds: float) -> Self:
        distances = terrain.distances(nodes)
        remoteness = distances.min(axis=1, initial=1)
        kernel = np.exp(np.negative(distances, out=distances), out=distances)
        precision = np.linalg.inv(kernel[nodes] + np.float32(NOISE) * np.eye(len(nodes), dtype="f"))
        duals = precision @ targets
        held_out = targets - duals / np.diag(precision)[:, None]
        weight = min(math.log(kinds / FEW_KINDS, MANY_KINDS / FEW_KINDS), 1)
        return cls(terrain, kernel @ duals, held_out, remoteness, weight)

    def asking(self, node: int) -> Self:
        """Return the same scores, with the ground around this node counted as covered."""
        distances = self.terrain.distances(np.array([node]))[:, 0]
        return replace(self, remoteness=np.minimum(self.remoteness, distances))

    @cached_property
    def gains(self) -> np.ndarray:
        """How much doubt each node's name would settle, in itself and its neighbours."""
        nodes, rest = np.arange(len(self.scores)), self.scores.copy()
        best = nodes, rest.argmax(axis=1)
        rest[best] = 0
        doubt = np.square(np.clip(1 - self.scores[best] + rest.max(axis=1), 0.02, 1))
        own, around = self.remoteness[:, None], self.terrain.neighbours
        # The covariance of two nodes, were each one's variance its remoteness, over the first's.
        follows = ((own + self.remoteness[around]) / 2 - SHADOW * self.terrain.gaps) / (own + NOISE)
        return doubt * (1 + np.einsum("ij,ij->i", np.square(follows.clip(0, 1)), doubt[around]))


def most_telling(targets: np.ndarray, foreseen: np.ndarray) -> np.ndarray:
    """Return which of too many rows to keep: equally many of each class, the least foreseen."""
    classes = targets.argmax(axis=1)
    order = np.lexsort((foreseen[np.arange(len(classes)), classes], classes))
    turn = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    return np.sort(order[np.argsort(turn, kind="stable")[:MOST_ROWS]])


def as_shares(scores: np.ndarray) -> np.ndarray:
    return normalised(np.maximum(scores, 0) ** SHARPNESS + np.float32(1e-9))


def _smoothed(view: View) -> np.ndarray:
    neighbours = view.neighbours[:, :SMOOTHED_NEIGHBOURS]
    weights = np.broadcast_to(np.arange(1, neighbours.shape[1] + 1) ** -0.5, neighbours.shape)
    links = as_sparse(neighbours, weights.astype(np.float32), len(neighbours))
    links = links + links.T
    pull, points = SMOOTHING / (links.sum(axis=1)[:, None] + 1e-9), view.points
    for _ in range(SMOOTHING_STEPS):
        points = (1 - SMOOTHING) * view.points + pull * (links @ points)
    points = points - points.mean(axis=0)
    return (points / (2 * np.sqrt(points.var(axis=0).sum()) or 1.0)).astype(np.float32)
