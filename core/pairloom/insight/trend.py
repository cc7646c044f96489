"""How the clusters have responded to the answers, and whether more are worth giving."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import pandas as pd

from pairloom.project import Kind
from pairloom.project.history import Step

WINDOW = 20
SETTLED_SHARE = 0.002  # of the rows, moved by the average recent answer
WELL_PREDICTED = 0.75
# These edits restate a pair; counted as answers that moved nothing, they would feign calm.
NOT_ANSWERS = (Kind.CONFIRM, Kind.NOTE)


def rounded(rows: float) -> str:
    return f"{rows:,.{1 if rows < 10 else 0}f}"


@dataclass(frozen=True)
class Advice:
    stage: Literal["early", "moving", "slowing", "settled"]
    headline: str
    reason: str


@dataclass(frozen=True)
class Trend:
    answers: pd.DataFrame
    """By answer, from 1: `moved` and `predicted` (1 or 0), NaN where not measured."""
    agreement: pd.Series
    """The adjusted Rand index with the label column, by the number of answers given."""

    @classmethod
    def from_history(cls, steps: Sequence[Step]) -> Self:
        """Count each label and each edit that added pairs, even an import, as an answer."""
        answers, agreement = [], {}
        for step in steps:
            if step.kind == Kind.LABEL or (step.n_pairs and step.kind not in NOT_ANSWERS):
                answers.append((step.moved, step.predicted))
            if step.agreement is not None:
                agreement[len(answers)] = step.agreement
        numbers = pd.RangeIndex(1, len(answers) + 1)
        table = pd.DataFrame(answers, numbers, ["moved", "predicted"]).astype(float)
        return cls(table, pd.Series(agreement, dtype=float))

    def recent(self, column: str) -> pd.Series:
        """The measured values among the latest answers."""
        return self.answers[column].tail(WINDOW).dropna()

    def running_mean(self, column: str) -> pd.Series:
        return self.answers[column].rolling(WINDOW, min_periods=1).mean()

    def advice(self, n_rows: int, questions_left: bool = True) -> Advice:
        if not questions_left:
            return Advice("settled", "You can stop", "There is nothing left to ask.")
        count, moved = len(self.answers), self.recent("moved")
        if count < WINDOW or moved.empty:
            reason = f"A trend will show after {max(WINDOW - count, 1)} more on the map."
            return Advice("early", "Too few answers to tell", reason)
        each = float(moved.mean())
        effect = f"the last {WINDOW} moved {rounded(each)} rows each, on average"
        # A pair may well move one of its own rows, however settled the clusters are.
        if each > max(SETTLED_SHARE * n_rows, 0.5):
            reason = f"Answers still reshape the clusters: {effect}."
            return Advice("moving", "Keep going", reason)
        predicted = self.recent("predicted")
        if len(predicted) and predicted.mean() < WELL_PREDICTED:
            reason = f"Answers still correct mistakes, but small ones: {effect}."
            return Advice("slowing", "Gains are getting small", reason)
        return Advice(
            "settled", "A good place to stop", f"Answers hardly change the clusters: {effect}."
        )
