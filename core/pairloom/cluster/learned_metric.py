"""The rows as points whose distances follow what the answers taught."""

import numpy as np

from pairloom.cluster.solution import Solution
from pairloom.graph.weights import as_sparse

SCORE_AXES, PLAIN_AXES = 64, 32
PLAIN_SPREAD = 0.35  # beside 1 for the scores: enough to order the rows within a cluster


def learned_points(solution: Solution) -> np.ndarray:
    """Return each row's scores for the clusters, beside a faint copy of its own features.

    Scores are soft, and a row's own answer counts only through what it taught, so the rows that
    are in doubt lie between the clusters.
    """
    rows, nodes = solution.geometry.rows, solution.geometry.nodes
    scores = _leading(np.maximum(solution.ranking, 0), SCORE_AXES)
    taught = as_sparse(rows.anchors, rows.shares, len(scores)) @ (scores / _spread(scores))
    plain = rows.points[:, :PLAIN_AXES]
    return np.hstack([taught, plain * (PLAIN_SPREAD / _spread(plain[nodes]))], dtype=np.float32)


def _leading(points: np.ndarray, count: int) -> np.ndarray:
    points = points - points.mean(axis=0)
    return points @ np.linalg.eigh(points.T @ points)[1][:, -count:]


def _spread(points: np.ndarray) -> float:
    return float(np.sqrt(points.var(axis=0).sum())) or 1.0
