"""How the clusters have responded to the answers, and whether more are worth giving."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from pairloom.data.wording import counted
from pairloom.project import Kind
from pairloom.project.history import Step

WINDOW = 20
SETTLED_SHARE = 0.002  # of the rows, moved by the average recent answer
WELL_PREDICTED = 0.75
ANSWERS = (Kind.PAIR, Kind.ANSWER, Kind.FLIP, Kind.GROUP, Kind.APART, Kind.LABEL, Kind.NONE_OF)
BATCHES: dict[str, str] = {
    Kind.IMPORT: "the import",
    Kind.COLUMN: "pairs were taken from a column",
    Kind.LABEL_COLUMN: "labels were taken from a column",
    Kind.AUDIT: "the check's answers were kept",
}
SETTINGS: dict[str, str] = {
    Kind.COUNT: "the number of clusters changed",
    Kind.METHOD: "the method changed",
    Kind.MERGE: "the merge",
    Kind.SPLIT: "the split",
    Kind.INSIDE: "a cluster was divided",
    Kind.DATA: "the data changed",
}
BREAKS = {**BATCHES, **SETTINGS, Kind.RECLUSTER: "re-clustering"}


def rounded(rows: float) -> str:
    return f"{rows:,.{1 if rows < 10 else 0}f}"


@dataclass(frozen=True)
class Advice:
    stage: Literal["early", "moving", "slowing", "settled"]
    headline: str
    reason: str


@dataclass(frozen=True)
class Break:
    """An edit after which the earlier answers no longer tell how settled the clusters are."""

    after: int
    """The number of answers before it."""
    kind: str
    words: str
    """They follow "since"."""


@dataclass(frozen=True)
class Trend:
    answers: pd.DataFrame
    """By answer, from 1: `moved` and `predicted` (1 or 0), NaN where not measured."""
    agreement: pd.Series
    """The adjusted Rand index with the label column after each edit, by the answers until then."""
    breaks: list[Break]
    batch_pairs: int
    batch_labels: int
    """With `batch_pairs`, what came from files, columns and checks rather than answer by answer."""

    @classmethod
    def from_history(cls, steps: Sequence[Step]) -> Self:
        answers, scores, breaks = list[Step](), list[tuple[int, float]](), []
        for step in steps:
            if words := _break_in_words(step):
                breaks.append(Break(len(answers), step.kind, words))
            elif _is_answer(step):
                answers.append(step)
            if step.kind == Kind.DATA:  # the rows, or the label column, may be others now
                scores.clear()
            if step.agreement is not None:
                scores.append((len(answers), step.agreement))
        numbers = pd.RangeIndex(1, len(answers) + 1)
        measured = {"moved": _moved(steps), "predicted": [step.predicted for step in answers]}
        batches = [step for step in steps if step.kind in BATCHES]
        return cls(
            pd.DataFrame(measured, numbers).astype(float),
            pd.Series([score for _, score in scores], [at for at, _ in scores], float),
            breaks,
            sum(step.n_pairs for step in batches),
            sum(step.n_pinned for step in batches if step.kind == Kind.LABEL_COLUMN),
        )

    @property
    def same_settings(self) -> bool:
        """Whether the clusters that the settings give untaught are those that the work began on."""
        return not any(each.kind in SETTINGS for each in self.breaks)

    @property
    def current(self) -> pd.DataFrame:
        """The answers since the last break."""
        return self.answers.iloc[self.breaks[-1].after if self.breaks else 0 :]

    def recent(self, column: str) -> pd.Series:
        """The measured values among the latest answers."""
        return self.current[column].tail(WINDOW).dropna()

    def running_mean(self, column: str) -> pd.Series:
        """The mean of the latest answers at each answer, starting afresh at each break."""
        stretch = np.searchsorted([each.after for each in self.breaks], self.answers.index)
        stretches = self.answers[column].groupby(stretch)
        return stretches.transform(lambda part: part.rolling(WINDOW, min_periods=1).mean())

    def advice(self, n_rows: int, questions_left: bool = True) -> Advice:
        if not questions_left:
            return Advice("settled", "You can stop", "There is nothing left to ask.")
        count, moved = len(self.current), self.recent("moved")
        if count < WINDOW or moved.empty:
            reason = f"A trend will show after {max(WINDOW - count, 1)} more on the map."
            if self.breaks:
                reason = f"{counted(count, 'answer')} since {self.breaks[-1].words}. {reason}"
            return Advice("early", "Too few answers to tell", reason)
        each = float(moved.mean())
        effect = f"the last {len(moved)} moved {rounded(each)} rows each, on average"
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


def _is_answer(step: Step) -> bool:
    return step.kind in ANSWERS and bool(step.n_pairs or step.n_pinned)


def _moved(steps: Sequence[Step]) -> list[float | None]:
    """Edits that arrive together have one count, which is divided if no break is among them."""
    found, together = list[float | None](), list[Step]()
    for step in steps:
        together.append(step)
        if step.moved is not None:
            count = sum(map(_is_answer, together))
            theirs = _is_answer(step) and not any(map(_break_in_words, together))
            found += [step.moved / count if theirs else None] * count
            together = []
    return found + [None] * sum(map(_is_answer, together))


def _break_in_words(step: Step) -> str | None:
    if step.kind == Kind.REMOVE and step.n_removed > 1:
        return f"{step.n_removed:,} pairs were deleted"
    return BREAKS.get(step.kind)
