"""Samples that need no seed."""

import numpy as np


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """Return up to `most` of the rows, evenly spread, starting with the first."""
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]
