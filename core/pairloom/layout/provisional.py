"""The map shown at once, and the start of the final one.

Rows are pooled into a few hundred cells, the cells are arranged by t-SNE's forces on the links
between them, and each row settles among its neighbours.
"""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from pairloom.graph.geometry import Geometry
from pairloom.graph.neighbours import query_neighbours
from pairloom.layout.distinct import N_NEIGHBOURS
from pairloom.numeric.blocks import row_blocks
from pairloom.numeric.kmeans import lloyd
from pairloom.numeric.membership import group_means

CELLS = 400
BLOCK = 8192
RADIUS = 5.0
"""The root mean square distance of the rows from the centre, in both maps."""


def provisional_layout(geometry: Geometry) -> np.ndarray:
    """Coordinates (n, 2) that already show the groups, in a fraction of UMAP's time.

    Only the engine's nodes are laid out. The other rows are put among their anchors.
    """
    plain, rows = geometry.views[0], geometry.rows
    places = sketch(plain.points, plain.neighbours[:, :N_NEIGHBOURS])
    if rows.anchors.shape[1] == 1:
        return places[rows.anchors[:, 0]]
    spacing = _spacing(places, plain.neighbours)
    places = (places / spacing).view(np.complex64).ravel()
    xy = np.empty(len(rows.points), np.complex64)
    for block in row_blocks(len(xy), 1, BLOCK):
        xy[block] = _centres(places[rows.anchors[block].T], rows.shares[block].T)
    return normalise(xy.view(np.float32).reshape(-1, 2))


def sketch(
    points: np.ndarray, neighbours: np.ndarray, like: np.ndarray | None = None
) -> np.ndarray:
    """The provisional place of each of some distinct points, grown from the map `like` if given."""
    rng = np.random.default_rng(0)
    if len(points) <= neighbours.shape[1] + 1:  # every point is every other's neighbour
        return normalise(_flatten(points)) if like is None else like
    centres, cell = _pool(points, neighbours, rng)
    start = _flatten(centres) if like is None else group_means(like, cell)
    places = _arrange(_affinities(centres, cell, neighbours), start, rng)
    if len(centres) == len(points):
        return normalise(places[cell])
    spacing = float(np.median(query_neighbours(places, places, 4)[1][:, -1]))
    xy = _settle(places[cell] / max(spacing, 1e-6), neighbours)
    return normalise(xy + rng.normal(scale=0.3, size=xy.shape))


def _spacing(xy: np.ndarray, neighbours: np.ndarray) -> np.float32:
    """How far a point usually lies on the map from its nearest neighbour in the data."""
    return np.median(np.linalg.norm(xy - xy[neighbours[:, 0]], axis=1))


def normalise(xy: np.ndarray) -> np.ndarray:
    """Centre a map and scale it to `RADIUS`."""
    xy = xy - xy.mean(axis=0, dtype=np.float64)
    radius = np.sqrt((xy**2).sum() / len(xy))
    return (xy * (RADIUS / radius) if radius else xy).astype(np.float32)


def _flatten(points: np.ndarray) -> np.ndarray:
    """The first two principal components of a few points."""
    left, sizes, _ = np.linalg.svd(points - points.mean(axis=0, dtype=float), full_matrices=False)
    xy = (left * sizes)[:, :2]
    return np.pad(xy, [(0, 0), (0, 2 - xy.shape[1])])


def _pool(
    points: np.ndarray, rows: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """K-means centres, and each row's cell."""
    if len(points) <= CELLS:
        return points, np.arange(len(points))
    # Averaging over the nearest rows first keeps a cell from straddling groups that lie close.
    near = rows[:, :7]
    starts = np.arange(0, near.size + 1, near.shape[1])
    shares = np.full(near.size, 1 / near.shape[1], np.float32)
    average = sparse.csr_array((shares, near.ravel(), starts), (len(points), len(points)))
    points = average @ (average @ points)
    sample = points[rng.choice(len(points), min(len(points), 25 * CELLS), replace=False)]
    centred = sample - sample.mean(axis=0, dtype=np.float64)
    centres = group_means(sample, lloyd(centred, centred[:CELLS], 2)[0])
    used, cell = np.unique(query_neighbours(centres, points, 1)[0][:, 0], return_inverse=True)
    return centres[used], cell


def _affinities(centres: np.ndarray, cell: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """How strongly each two cells attract: by the links between their rows, nearest first."""
    count = len(centres)
    links = np.zeros((count, count))
    for rank, column in enumerate(rows.T):
        tally = np.bincount(cell * count + cell[column], minlength=count**2)
        links += tally.reshape(count, count) / (rank + 2)
    links /= np.maximum(links.sum(axis=1, keepdims=True), 1e-9)
    # A faint pull to the nearest centres places the groups that have no links out of them.
    ranks = squareform(pdist(centres)).argsort(axis=1).argsort(axis=1)
    links += 0.02 / (1 + ranks) ** 1.5
    np.fill_diagonal(links, 0)
    links /= links.sum(axis=1, keepdims=True)
    return ((links + links.T) / 2).astype(np.float32)


def _arrange(affinities: np.ndarray, start: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Exact t-SNE. Attraction stays exaggerated, which parts groups much as UMAP does."""
    xy = normalise(start) / 50 + rng.normal(scale=1e-3, size=start.shape).astype(np.float32)
    velocity = np.zeros_like(xy)
    for exaggeration in [6.0] * 50 + [1.3] * 150:
        x, y = np.ascontiguousarray(xy.T)
        kernel = 1 / (1 + (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2)
        np.fill_diagonal(kernel, 0)
        forces = (affinities - kernel * (len(xy) / exaggeration / kernel.sum())) * kernel
        velocity = 0.85 * velocity + forces @ xy - forces.sum(axis=1, keepdims=True) * xy
        xy += velocity
    return xy


def _settle(xy: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Move each row among its neighbours, heeding least those far from the rest."""
    places = np.ascontiguousarray(xy, np.float32).view(np.complex64).ravel()
    for _ in range(2):
        moved = np.empty_like(places)
        for block in row_blocks(len(places), 1, BLOCK):
            moved[block] = _centres(np.vstack([places[block], places[rows[block].T]]))
        places = moved
    return places.view(np.float32).reshape(-1, 2)


def _centres(around: np.ndarray, shares: np.ndarray | int = 1) -> np.ndarray:
    """The centre of each column of places, written as complex numbers. Strays count little."""
    weights = np.ones(around.shape, np.float32) * shares
    for _ in range(4):
        centre = (weights * around).sum(axis=0) / weights.sum(axis=0)
        weights = shares / (9 + np.abs(around - centre) ** 2)
    return centre
