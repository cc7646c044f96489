"""All that the engine derives from the features, whatever the pairs and the number of clusters."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from pairloom.graph.embedding import Embedding
from pairloom.graph.islands import find_islands
from pairloom.graph.neighbours import query_neighbours
from pairloom.graph.order import canonical_order
from pairloom.graph.views import Metric, View, build_views
from pairloom.numeric.blocks import Matrix, row_blocks
from pairloom.numeric.copies import first_copies
from pairloom.numeric.progress import Progress
from pairloom.numeric.threads import blas_on_one_thread, side_by_side

MAX_NODES = 8000
N_VIEWS = 3
ANCHORS = 5
EMBEDDED_ROWS = 30_000  # that the principal components are taken from
PLAIN_FIELDS = ("order", "nodes", "mass", "island")


@dataclass(frozen=True, eq=False)
class Placement:
    """Rows, and where they lie among the nodes."""

    points: np.ndarray
    """(n, p) in the embedding."""
    anchors: np.ndarray
    """(n, k) the nearest nodes, nearest first."""
    shares: np.ndarray
    """(n, k) their weights, which sum to one."""

    def __getitem__(self, rows: np.ndarray | slice) -> "Placement":
        return Placement(self.points[rows], self.anchors[rows], self.shares[rows])


@dataclass(frozen=True, eq=False)
class Geometry:
    """The views are built on the nodes: the distinct rows, or a sample of them in a large table."""

    embedding: Embedding
    metric: Metric
    views: list[View]
    rows: Placement
    order: np.ndarray
    """The rows in canonical order."""
    nodes: np.ndarray
    """The row of each node, in a shuffle of that order."""
    mass: np.ndarray
    """The number of rows identical to each node."""
    island: np.ndarray

    @classmethod
    def build(cls, X: Matrix, seed: int, progress: Progress) -> Self:
        """Only the nodes and their copies have anchors until `anchor_rows` is called."""
        progress(0.0, "Summarising the columns")
        n, order = X.shape[0], canonical_order(X)
        shuffled = np.random.default_rng(seed).permutation(order)
        embedding = Embedding.fit(X[shuffled[:EMBEDDED_ROWS]], seed)
        points = np.empty((n, embedding.width), np.float32)
        for block in row_blocks(n, embedding.width, 1 << 18):
            points[order[block]] = embedding.transform(X[order[block]])
        first = np.empty(n, np.intp)
        first[shuffled] = shuffled[first_copies(points[shuffled])]
        nodes = shuffled[first[shuffled] == shuffled][:MAX_NODES]
        mass = np.bincount(first, minlength=n)[nodes].astype(np.float32)

        progress(0.3, "Finding similar rows")
        with blas_on_one_thread():
            (views, metric), island = side_by_side(
                partial(build_views, points[nodes], seed),
                partial(find_islands, points[nodes], mass, seed),
            )

        node_of = np.full(n, -1)
        node_of[nodes] = np.arange(len(nodes))
        own = node_of[first]
        width = ANCHORS if (own < 0).any() else 1
        anchors, shares = np.zeros((n, width), np.int32), np.zeros((n, width), np.float32)
        anchors[:, 0], shares[:, 0] = own, 1
        rows = Placement(points, anchors, shares)
        return cls(embedding, metric, views, rows, order, nodes, mass, island)

    def anchor_rows(self, progress: Progress) -> None:
        """Finish `rows`."""
        others = self.order[self.rows.anchors[self.order, 0] < 0]
        for block in row_blocks(len(others), 32):
            progress(0.6 + 0.3 * block.start / len(others), "Placing every row")
            rows = others[block]
            placed = self.place(self.rows.points[rows])
            self.rows.anchors[rows], self.rows.shares[rows] = placed.anchors, placed.shares

    @cached_property
    def rank(self) -> np.ndarray:
        """Each row's place in `order`."""
        return np.argsort(self.order)

    @cached_property
    def regression(self) -> np.ndarray:
        """(p, nodes) takes values at the nodes to their least-squares slopes."""
        points = self.views[0].points.astype(float)
        points -= points.mean(axis=0)
        scatter = points.T @ points
        ridge = (0.01 * np.trace(scatter) / len(scatter) or 1.0) * np.eye(len(scatter))
        return np.linalg.solve(scatter + ridge, points.T).astype(np.float32)

    def place(self, points: np.ndarray) -> Placement:
        """Find the anchors of embedded rows. A row that is a node has all its weight there."""
        whitened = self.metric.transform(points)
        anchors, distances = query_neighbours(self.views[1].points, whitened, ANCHORS)
        shares = 1 / (np.square(distances) + 1e-12)
        return Placement(points, anchors, shares / shares.sum(axis=1, keepdims=True))

    def to_arrays(self) -> dict[str, np.ndarray]:
        parts = {"embedding": self.embedding, "metric": self.metric, "rows": self.rows}
        parts |= {f"view{number}": view for number, view in enumerate(self.views)}
        arrays = {name: getattr(self, name) for name in PLAIN_FIELDS}
        for prefix, part in parts.items():
            arrays |= flatten(prefix, part)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(
            restore("embedding", Embedding, arrays),
            restore("metric", Metric, arrays),
            [restore(f"view{number}", View, arrays) for number in range(N_VIEWS)],
            restore("rows", Placement, arrays),
            *(arrays[name] for name in PLAIN_FIELDS),
        )


def flatten(prefix: str, part: Any) -> dict[str, np.ndarray]:
    """Name each array of a dataclass."""
    return {f"{prefix}_{name}": array for name, array in vars(part).items()}


def restore(prefix: str, kind: type, arrays: Mapping[str, np.ndarray]) -> Any:
    """Undo `flatten`."""
    return kind(*(arrays[f"{prefix}_{field.name}"] for field in fields(kind)))
