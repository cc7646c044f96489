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
    pairs = snapshot.pair_table
    if not every:
        latest = np.flatnonzero(~pairs.made_by(*GESTURES))[-LATEST:]
        touching = np.flatnonzero(pairs.touching(selected))[-MOST_SELECTED:]
        pairs = pairs[np.union1d(latest[latest >= len(pairs) - SEARCHED], touching)]
    found = np.column_stack([pairs.ends, SAME * pairs.same | FAINT * pairs.made_by(*GESTURES)])
    waiting = [edge(conflict.pair, WAITING) for conflict in snapshot.conflicts]
    return np.vstack([found, np.array(waiting, int).reshape(-1, 3)]).astype(np.int32)
