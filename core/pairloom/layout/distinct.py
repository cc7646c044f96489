"""Identical rows share one place on the map."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pairloom.graph.neighbours import nearest_neighbours
from pairloom.numeric.copies import first_copies

N_NEIGHBOURS = 14
"""UMAP's usual 15, less the row itself."""


@dataclass(frozen=True)
class Distinct:
    """The rows to lay out, and their graph."""

    points: np.ndarray
    neighbours: np.ndarray
    distances: np.ndarray
    rows: np.ndarray
    """The original row of each."""
    place: np.ndarray
    """For each original row, the one of these whose place it takes."""

    @classmethod
    def of(cls, embedding: np.ndarray, seed: int) -> Self:
        rows, place = np.unique(first_copies(embedding), return_inverse=True)
        points = embedding if len(rows) == len(embedding) else embedding[rows]
        return cls(points, *nearest_neighbours(points, N_NEIGHBOURS, seed), rows, place)
