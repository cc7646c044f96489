"""From scores to chances, judged by how well the answers were foreseen."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from pairloom.graph.weights import normalised

# The values tried for each of the two numbers, and the log of their prior chances.
POWERS, POWER_PRIOR = np.array([[0.7, 1.0, 1.5, 2.2, 3.3], [-2, -0.7, 0, 0, -0.7]], np.float32)
SURPRISES, SURPRISE_PRIOR = np.array(
    [[0.005, 0.02, 0.08, 0.25, 0.6, 0.95], [0, 0, 0, -0.5, -1.5, -2.5]]
)
FLOOR = 0.02  # shared among the clusters
JUDGED_ROWS = 500


@dataclass(frozen=True)
class Calibration:
    power: float
    surprise: float
    """The chance that the scores say nothing about a row."""

    @classmethod
    def fit(cls, scores: np.ndarray, support: np.ndarray) -> Self:
        """Both are (m, K): scores made without each row's answers, and those answers' support."""
        every = slice(None, None, len(scores) // JUDGED_ROWS + 1)
        raised, support = _floored(scores[every]) ** POWERS[:, None, None], support[every]
        foreseen = np.einsum("pmk,mk->pm", raised, support) / raised.sum(axis=2)
        mixed = foreseen[:, None] + SURPRISES[:, None] * (support.mean(axis=1) - foreseen)[:, None]
        belief = softmax(np.log(mixed + 1e-9).sum(axis=2) + POWER_PRIOR[:, None] + SURPRISE_PRIOR)
        return cls(float(belief.sum(axis=1) @ POWERS), float(belief.sum(axis=0) @ SURPRISES))

    def chances(self, scores: np.ndarray) -> np.ndarray:
        shares = normalised(np.exp(self.power * np.log(_floored(scores))))
        shares *= 1 - self.surprise
        shares += self.surprise / scores.shape[1]
        return shares


def _floored(scores: np.ndarray) -> np.ndarray:
    return np.maximum(scores, FLOOR / scores.shape[1], dtype=np.float32)
