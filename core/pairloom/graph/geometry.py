"""All that the engine derives from the features, whatever the pairs and the number of clusters."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from pairloom.graph.embedding import Embedding
from pairloom.graph.neighbours import Neighbours, nearest_neighbours, query_neighbours
from pairloom.graph.views import WIDE, Metric, View, build_views
from pairloom.numeric.blocks import Matrix, row_blocks
from pairloom.numeric.copies import first_copies
from pairloom.numeric.progress import Progress

MAX_NODES = 8000
N_VIEWS = 3
ANCHORS = 5
KEPT_NEIGHBOURS = 15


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
    nodes: np.ndarray
    """The row of each node."""
    rows: Placement
    neighbours: Neighbours
    """Of all rows, for the map."""

    @classmethod
    def build(cls, X: Matrix, seed: int, progress: Progress) -> Self:
        progress(0.0, "Summarising the columns")
        embedding = Embedding.fit(X, seed)
        points = embedding.transform(X)
        n = len(points)
        first = first_copies(points)
        nodes = np.flatnonzero(first == np.arange(n))
        if len(nodes) > MAX_NODES:
            nodes = np.sort(np.random.default_rng(seed).choice(nodes, MAX_NODES, replace=False))

        progress(0.1, "Finding similar rows")
        among_nodes = nearest_neighbours(points[nodes], WIDE, seed)
        found = (
            among_nodes if len(nodes) == n else nearest_neighbours(points, KEPT_NEIGHBOURS, seed)
        )
        neighbours = (found[0][:, :KEPT_NEIGHBOURS].copy(), found[1][:, :KEPT_NEIGHBOURS].copy())
        progress(0.6, "Learning which differences matter")
        views, metric = build_views(points[nodes], among_nodes[0], seed)

        others = np.flatnonzero(~np.isin(first, nodes))
        width = ANCHORS if len(others) else 1
        anchors, shares = np.zeros((n, width), np.int32), np.zeros((n, width), np.float32)
        anchors[:, 0], shares[:, 0] = np.searchsorted(nodes, first), 1
        geometry = cls(
            embedding, metric, views, nodes, Placement(points, anchors, shares), neighbours
        )
        for block in row_blocks(len(others), 32):
            progress(0.7 + 0.25 * block.start / len(others), "Placing every row")
            placed = geometry.place(points[others[block]])
            anchors[others[block]], shares[others[block]] = placed.anchors, placed.shares
        return geometry

    def place(self, points: np.ndarray) -> Placement:
        """Find the anchors of embedded rows. A row that is a node has all its weight there."""
        whitened = self.metric.transform(points)
        anchors, distances = query_neighbours(self.views[1].points, whitened, ANCHORS)
        shares = 1 / (np.square(distances) + 1e-12)
        return Placement(points, anchors, shares / shares.sum(axis=1, keepdims=True))

    def to_arrays(self) -> dict[str, np.ndarray]:
        parts = {"embedding": self.embedding, "metric": self.metric, "rows": self.rows}
        parts |= {f"view{number}": view for number, view in enumerate(self.views)}
        arrays = {
            "nodes": self.nodes,
            "indices": self.neighbours[0],
            "distances": self.neighbours[1],
        }
        for prefix, part in parts.items():
            arrays |= flatten(prefix, part)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(
            restore("embedding", Embedding, arrays),
            restore("metric", Metric, arrays),
            [restore(f"view{number}", View, arrays) for number in range(N_VIEWS)],
            arrays["nodes"],
            restore("rows", Placement, arrays),
            (arrays["indices"], arrays["distances"]),
        )


def flatten(prefix: str, part: Any) -> dict[str, np.ndarray]:
    """Name each array of a dataclass."""
    return {f"{prefix}_{name}": array for name, array in vars(part).items()}


def restore(prefix: str, kind: type, arrays: Mapping[str, np.ndarray]) -> Any:
    """Undo `flatten`."""
    return kind(*(arrays[f"{prefix}_{field.name}"] for field in fields(kind)))
