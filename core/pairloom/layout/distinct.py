"""Identical rows share one place on the map."""

from dataclasses import dataclass

import numpy as np

from pairloom.graph.neighbours import Neighbours, nearest_neighbours
from pairloom.numeric.copies import first_copies

N_NEIGHBOURS = 14
"""UMAP's usual 15, less the row itself."""
TOLERATED_COPIES = 0.01
"""Below this share, copies bend the graph too little to be worth a second search."""


@dataclass(frozen=True)
class Distinct:
    """The rows to lay out, their graph, and for each original row the one whose place it takes."""

    points: np.ndarray
    rows: np.ndarray
    distances: np.ndarray
    place: np.ndarray

    @classmethod
    def of(cls, embedding: np.ndarray, neighbours: Neighbours) -> "Distinct":
        first = first_copies(embedding)
        is_first = first == np.arange(len(first))
        if is_first.mean() < 1 - TOLERATED_COPIES:
            embedding, first = embedding[is_first], (is_first.cumsum() - 1)[first]
            neighbours = nearest_neighbours(embedding, N_NEIGHBOURS)
        rows, distances = (array[:, :N_NEIGHBOURS] for array in neighbours)
        return cls(embedding, rows, distances, first)
