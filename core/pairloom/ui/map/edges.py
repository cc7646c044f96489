"""The pairs that are drawn as lines."""

import numpy as np

from pairloom.project import Pair, Snapshot

SAME, FAINT, WAITING = 1, 2, 4  # the bits of an edge, as in overlay.js
GESTURES = frozenset({"group", "apart", "merge", "split", "column", "none", "review"})
"""Sources that make many pairs at a stroke."""
LATEST, SEARCHED, MOST_SELECTED = 5, 2000, 500


def edge(pair: Pair, flags: int = 0) -> tuple[int, int, int]:
    return pair.row_a, pair.row_b, flags | SAME * pair.same


def edges(snapshot: Snapshot, selected: np.ndarray, every: bool) -> np.ndarray:
    """Return (row, row, bits) for all pairs; or for the selected rows' and the latest few."""
    pairs = snapshot.pairs
    if not every:
        recent = range(max(len(pairs) - SEARCHED, 0), len(pairs))
        latest = [place for place in recent if pairs[place].source not in GESTURES][-LATEST:]
        pairs = [pairs[place] for place in sorted({*latest, *_touching(pairs, selected)})]
    found = [edge(pair, FAINT * (pair.source in GESTURES)) for pair in pairs]
    found += [edge(conflict.pair, WAITING) for conflict in snapshot.conflicts]
    return np.array(found, dtype=np.int32)


def _touching(pairs: list[Pair], rows: np.ndarray) -> list[int]:
    if not len(rows):
        return []
    ends = np.array([(pair.row_a, pair.row_b) for pair in pairs], dtype=int).reshape(-1, 2)
    return np.flatnonzero(np.isin(ends, rows).any(axis=1))[-MOST_SELECTED:].tolist()
