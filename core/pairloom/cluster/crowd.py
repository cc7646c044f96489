"""What very many pairs say together, at a few matrix products whatever their number."""

import numpy as np

from pairloom.cluster.teaching import Teaching
from pairloom.constraints import PairSet
from pairloom.constraints.pairs import adjacency
from pairloom.graph.geometry import Geometry
from pairloom.graph.weights import as_sparse, normalised

SWEEPS = 3
SLIP = np.float32(0.01)


class Crowd:
    """All the `answers`, of which the runs and the learner have `heard` only a sample.

    This is the mean-field form of `trust.weigh_answers`, with a message for each must-link group
    instead of two for each pair.
    """

    def __init__(
        self, geometry: Geometry, answers: PairSet, heard: PairSet, present: np.ndarray
    ) -> None:
        self._geometry, self._answers = geometry, answers
        self._heard = np.searchsorted(answers.rows, heard.rows)
        self._members = as_sparse(
            answers.group[:, None], present.astype("f")[:, None], answers.n_groups
        ).T
        self._rivals = adjacency(answers.n_groups, answers.apart).astype(np.float32)
        self._rivals.data *= (np.bincount(answers.group, present) > 0)[self._rivals.indices]

    def support(self, chances: np.ndarray) -> np.ndarray:
        """Return how all other rows support each cluster for each heard row."""
        own = np.log(at_rows(self._geometry, chances, self._answers))
        logs = self._settled(own)[self._answers.group[self._heard]]
        return _softmax(logs - own[self._heard]) + SLIP

    def beliefs(self, teaching: Teaching) -> np.ndarray:
        """Return every answered row's memberships."""
        chances = teaching.calibration.chances(teaching.scores)
        prior = at_rows(self._geometry, chances, self._answers)
        prior[self._heard] = teaching.beliefs + np.float32(1e-9)
        return _softmax(self._settled(np.log(prior))).take(self._answers.group, axis=0)

    def _settled(self, logs: np.ndarray) -> np.ndarray:
        """Return each group's log chances, from its rows' and from those of its rivals."""
        own = logs = self._members @ logs
        beliefs = _softmax(own)
        for sweep in range(SWEEPS):
            if sweep:
                beliefs = (beliefs + _softmax(logs)) / 2
            logs = own + self._rivals @ np.log(1 + SLIP - beliefs)
        return logs


def at_rows(geometry: Geometry, chances: np.ndarray, answers: PairSet) -> np.ndarray:
    """Carry the nodes' chances over to the answered rows."""
    around = as_sparse(geometry.rows.anchors, geometry.rows.shares, len(chances))
    return (around @ chances).take(geometry.order[answers.rows], axis=0)


def _softmax(logs: np.ndarray) -> np.ndarray:
    highest = np.take_along_axis(logs, logs.argmax(axis=1)[:, None], axis=1)
    return normalised(np.exp(np.maximum(logs - highest, -30)))
