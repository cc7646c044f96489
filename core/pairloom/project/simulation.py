"""A simulated expert, who answers the engine's questions from the column of known labels."""

import numpy as np

from pairloom.data import column_codes
from pairloom.errors import InputError
from pairloom.project import labelling
from pairloom.project.asking import (
    NameQuestion,
    PairQuestion,
    Question,
    QuestionKind,
    next_question,
)
from pairloom.project.changes import Change, Skip
from pairloom.project.commands import linking
from pairloom.project.draft import Draft
from pairloom.project.overlap import agreement
from pairloom.project.shaping import MAX_NAME
from pairloom.project.snapshot import Snapshot

AUTHOR = "Simulated expert"
NOT_SURE = "not sure"


class Simulation:
    """Starts from nothing taught, and stores nothing."""

    def __init__(self, snapshot: Snapshot, kind: QuestionKind = "auto") -> None:
        source = snapshot.source
        assert source.schema.label_column
        self._truth, self._names = column_codes(source.dataset, source.schema.label_column)
        self.snapshot, self._kind = snapshot.without_pairs, kind
        self.scores = [agreement(self.snapshot.labels, self._truth)]
        self.moved = np.empty(0, dtype=int)
        self.last: tuple[Question, str] | None = None
        """The last question, and the answer in words."""
        self.finished = False
        """Whether there is nothing left to ask, or the answers have led to a perfect match."""

    @property
    def n_answers(self) -> int:
        return len(self.scores) - 1

    def step(self) -> None:
        before = self.snapshot
        if (question := next_question(before, self._kind)) is None:
            self.finished = True
            return
        rows = list(question.rows)
        words, changes = self._answer(question) if self._truth[rows].min() >= 0 else ("", [])
        skip = Skip(before.ids[rows[0]], before.ids[rows[-1]])
        self.snapshot = before.after(changes or [skip], AUTHOR)
        self.last = question, words or NOT_SURE
        self.moved = np.flatnonzero(before.labels != self.snapshot.labels)
        self.scores.append(agreement(self.snapshot.labels, self._truth))
        self.finished = self.scores[0] < self.scores[-1] == 1

    def _answer(self, question: Question) -> tuple[str, list[Change]]:
        now = self.snapshot
        match question:
            case PairQuestion(a, b):
                same = bool(self._truth[a] == self._truth[b])
                changes = linking(now, AUTHOR, now.ids[a], now.ids[b], same, "question")
                return "same" if same else "different", changes
            case NameQuestion(row):
                name, draft = self._names[self._truth[row]][:MAX_NAME], Draft(now, AUTHOR)
                try:
                    labelling.label(draft, {name: np.array([row])}, asked=True)
                except InputError:  # more names than a project can have clusters
                    return "", []
                return name, draft.finish()
