"""A simulated expert, who answers the engine's questions from a column of known labels."""

import numpy as np

from pairloom.project.changes import Skip
from pairloom.project.commands import linking
from pairloom.project.overlap import agreement
from pairloom.project.snapshot import Snapshot

AUTHOR = "Simulated expert"


class Simulation:
    """Starts from no pairs and stores nothing."""

    def __init__(self, snapshot: Snapshot, truth: np.ndarray) -> None:
        self.snapshot, self._truth = snapshot.without_pairs, truth
        self.scores = [agreement(self.snapshot.labels, truth)]
        self.moved = np.empty(0, dtype=int)
        self.last: tuple[int, int, bool | None] | None = None
        """The rows last asked about, and the answer: None if either has no label."""

    @property
    def n_answers(self) -> int:
        return len(self.scores) - 1

    def step(self) -> None:
        before = self.snapshot
        if before.question is None:
            return
        rows = list(before.question)
        (a, b), (label_a, label_b) = before.ids[rows], self._truth[rows]
        same = bool(label_a == label_b) if min(label_a, label_b) >= 0 else None
        if same is None:
            self.snapshot = before.after([Skip(a, b)])
        else:
            answer = linking(before, AUTHOR, a, b, same, "question")
            self.snapshot = before.after(answer, AUTHOR)
        self.last = (*before.question, same)
        self.moved = np.flatnonzero(before.labels != self.snapshot.labels)
        self.scores.append(agreement(self.snapshot.labels, self._truth))
