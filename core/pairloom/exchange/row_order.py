"""Whether pairs that name rows only by number were made for the rows in today's order."""

import numpy as np
from scipy.stats import rankdata
from sklearn.utils.extmath import row_norms

from pairloom.errors import InputError
from pairloom.project.source import Source

FEWEST_JUDGED, MOST_JUDGED = 10, 2000
NEAR = 0.35  # must-links whose distances rank this low among random pairs' are no accident
STANDARD_ERRORS = 2.5


class RowOrderError(InputError):
    """The file may have been made for the rows in another order."""

    def __init__(self, message: str, choices: dict[int, str]) -> None:
        super().__init__(message)
        self.choices = choices
        """The versions of the data that it could be for, in words, by number."""


def look_random(source: Source, rows: np.ndarray, same: np.ndarray) -> bool:
    """Tell whether the (m, 2) rows lie no nearer or farther apart than rows drawn by lot."""
    usable = (rows >= 0).all(axis=1) & (rows[:, 0] != rows[:, 1])
    must, cannot = (rows[usable & (same == kind)][:MOST_JUDGED] for kind in (True, False))
    if len(must) < FEWEST_JUDGED:
        return False
    matrix = source.features().matrix
    drawn = np.random.default_rng(0).integers(len(source.ids), size=(MOST_JUDGED, 2))
    drawn = drawn[drawn[:, 0] != drawn[:, 1]]

    def distances(pairs: np.ndarray) -> np.ndarray:
        return row_norms(matrix[pairs[:, 0]].astype(np.float32) - matrix[pairs[:, 1]])

    by_lot = distances(drawn)

    def rank(pairs: np.ndarray) -> tuple[float, bool]:
        """Mann and Whitney's share of random pairs that are nearer, and whether it is chance."""
        m, n = len(pairs), len(by_lot)
        ranks = rankdata(np.append(distances(pairs), by_lot))[:m]
        share = (ranks.mean() - (m + 1) / 2) / n
        return share, abs(share - 0.5) < STANDARD_ERRORS * np.sqrt((m + n + 1) / (12 * m * n))

    share, by_chance = rank(must)
    return bool(share > NEAR and by_chance and (not len(cannot) or rank(cannot)[1]))
