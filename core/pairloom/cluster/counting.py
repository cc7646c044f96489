"""The number of clusters that the data suggests before any answer."""

import numpy as np

from pairloom.cluster.agreement import adjusted_rand, co_membership
from pairloom.cluster.kernels import join
from pairloom.cluster.runs import Run
from pairloom.graph.cells import Cells

LARGEST, WITHOUT_STRUCTURE = 30, 3
RUNS_POLLED = 8
CLEAR_FALL = 0.03


def stable_count(cells: list[Cells], runs: list[list[Run]], landmarks: np.ndarray) -> int:
    """Return the number at which the runs agree best, and beyond which they clearly agree less.

    Agreement alone would not do: on data with no clusters it rises steadily with the number.
    """
    sizes = np.bincount(cells[-1].home)
    share = (sizes / sizes.sum()).astype(np.float32)
    polled = [
        (run, np.bincount(run.piece[view.home]), run.piece[view.home[landmarks]])
        for view, drawn in zip(cells, runs, strict=True)
        for run in drawn[:RUNS_POLLED]
    ]
    counts = np.arange(2, min(LARGEST, len(landmarks) // 3) + 1)
    agreement = np.empty(len(counts))
    for place, count in enumerate(counts.tolist()):
        labellings = [
            join(run.links, np.zeros_like(run.links), piece_sizes, count, run.balance)[0][pieces]
            for run, piece_sizes, pieces in polled
        ]
        joined = co_membership(np.array(labellings), share)
        both = joined @ joined.T
        agreement[place] = adjusted_rand(both, np.diag(both), np.diag(both)).mean()

    best, best_score = min(WITHOUT_STRUCTURE, 2 + len(landmarks) // 20), 0.0
    for place, count in enumerate(counts.tolist()):
        fall = agreement[place] - agreement[place : place + count + 3].min()
        score = (fall - CLEAR_FALL) * np.sqrt(count)
        peak = agreement[place] == agreement[max(place - 1, 0) : place + 2].max()
        if peak and score > best_score:
            best, best_score = count, score
    return best
