"""The expert's pairs and labels as pairs that an encoding can keep."""

from itertools import combinations

import numpy as np

from pairloom.constraints import PairSet
from pairloom.encode.labels import Labels
from pairloom.numeric.sampling import thinned
from pairloom.project import Snapshot

MOST_LABELS = 2000


def respected_pairs(snapshot: Snapshot, check: Labels | None) -> PairSet | None:
    """Leave out the labels that the result is checked against: they could no longer test it."""
    rows = np.flatnonzero(snapshot.labelled)
    if check and check.own:
        rows = np.setdiff1d(rows, check.held_out(snapshot.taught_rows).rows)
    rows = thinned(rows, MOST_LABELS)
    _, first, kind = np.unique(snapshot.labels[rows], return_index=True, return_inverse=True)
    together = np.column_stack([rows[first][kind], rows])[rows[first][kind] != rows]
    apart = np.array(list(combinations(rows[first], 2)), np.int64).reshape(-1, 2)
    must, cannot = snapshot.pair_set.listed
    pairs = np.vstack([must, together]), np.vstack([cannot, apart])
    return PairSet.from_pairs(len(snapshot.ids), *pairs) or None
