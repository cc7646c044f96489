"""The numbers of clusters that the data suggests before any answer."""

import numpy as np
from scipy.special import softmax

from pairloom.cluster.agreement import adjusted_rand, overlaps
from pairloom.cluster.kernels import join, settle
from pairloom.cluster.runs import BALANCE, DISTANCE, JITTER, jittered, spread_over, thinned
from pairloom.graph.cells import Cells
from pairloom.graph.geometry import Geometry
from pairloom.graph.neighbours import nearest_neighbours
from pairloom.graph.views import NARROW
from pairloom.numeric.kmeans import k_means

TRIALS_PER_VIEW, JUDGES = 8, 1000
COUNTS = np.unique(np.geomspace(2, 85, 24).round().astype(int))
CROWDING_COST, TEMPERATURE = 0.2, 0.045
USUAL_COUNT, UNUSUAL_COST = 24, 0.05  # trials agree too easily on very few or very many clusters
# A pretrained model nests kinds within kinds. Its coarse levels, such as animals and vehicles,
# are as stable as the finer ones but seldom what anyone is after.
FINER = 0.06
SHAPELESS, FEW = 0.85, 3


def likely_counts(
    geometry: Geometry, cells: list[Cells], live: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return numbers of clusters and their chances: high where trials agree and cut little.

    Agreement alone would not do: on data with no clusters it rises steadily with the number.
    """
    mass, at_least = geometry.mass, len(np.unique(geometry.island[live]))
    most = min(min(map(len, cells)) // 2, max(np.count_nonzero(live) // 10, 4))
    counts = np.union1d(COUNTS[(at_least < COUNTS) & (most >= COUNTS)], max(at_least, 2))
    judges = np.flatnonzero(live)[:JUDGES]  # the nodes are shuffled
    marks, cuts = [], []
    for view in cells:
        full, sizes = np.bincount(view.home, mass), np.bincount(view.home, mass * live) + 1e-3
        balances = spread_over(BALANCE, TRIALS_PER_VIEW, rng)
        distances = np.exp(spread_over(np.log(DISTANCE), TRIALS_PER_VIEW, rng))
        silence = np.zeros_like(view.links)
        for balance, distance in zip(balances, distances, strict=True):
            links = jittered(view.links + np.float32(distance) * view.closeness, JITTER, rng)
            links = thinned(links, sizes / full)
            for count in counts:
                merged = join(links, silence, sizes, count, balance)[0]
                labels, cut = settle(view.links, silence, 0.0, sizes, merged, sweeps=3)
                marks.append(labels[view.home[judges]])
                cuts.append(cut)
    scores = np.empty(len(counts))
    for place in range(len(counts)):
        both = overlaps(np.array(marks[place :: len(counts)]), mass[judges] / mass[judges].sum())
        agreement = adjusted_rand(both)[np.triu_indices(len(both), 1)].mean()
        crowding = np.diag(both).mean()
        cut = np.mean(cuts[place :: len(counts)]) / (1.000001 - crowding)
        scores[place] = agreement - cut - CROWDING_COST * crowding**2
    scores -= UNUSUAL_COST * np.log(counts / USUAL_COUNT) ** 2
    scores += FINER * np.log(counts) * geometry.embedding.semantic
    if _shapeless(geometry.views[0].points[judges], counts[scores.argmax()], rng):
        scores[counts > max(at_least, FEW)] = -np.inf
    return counts, softmax(scores / TEMPERATURE)


def _shapeless(points: np.ndarray, count: int, rng: np.random.Generator) -> bool:
    """Tell whether K-means parts nearly as many neighbours here as in one Gaussian cloud."""

    def cut(points: np.ndarray) -> float:
        labels = k_means(points, count, 10, 0)[0]
        neighbours = nearest_neighbours(points, min(NARROW, len(points) // count // 2 + 1))[0]
        return float(np.sum(labels[neighbours] != labels[:, None]))

    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    cloud = rng.standard_normal((len(points), len(spreads)), np.float32) * spreads
    return cut(points) > SHAPELESS * cut(cloud)
