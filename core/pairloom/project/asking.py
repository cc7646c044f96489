"""What to ask the expert next: whether two rows belong together, or what one row is."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Literal

import numpy as np

from pairloom.project.clustering import ASIDE

if TYPE_CHECKING:
    from pairloom.project.snapshot import Snapshot

SPARE_QUESTIONS = 40
CHOICES = 5
NEW_NAME_EFFORT = 4  # typing a name takes about as long as this many answers
QuestionKind = Literal["auto", "pair", "name"]


@dataclass(frozen=True)
class PairQuestion:
    a: int
    b: int

    @property
    def rows(self) -> tuple[int, ...]:
        return self.a, self.b

    def is_open(self, now: "Snapshot") -> bool:
        return now.can_ask(self.a, self.b) and not now.pair_set.implied([self.rows])[0]


@dataclass(frozen=True)
class NameQuestion:
    row: int
    choices: tuple[int, ...]
    """Named clusters, the likeliest first."""

    @property
    def rows(self) -> tuple[int, ...]:
        return (self.row,)

    def is_open(self, now: "Snapshot") -> bool:
        return not _settled(now)[self.row] and all(each in now.names for each in self.choices)


Question = PairQuestion | NameQuestion


def next_question(
    now: "Snapshot", kind: QuestionKind = "auto", taken: Collection[int] = ()
) -> Question | None:
    """Return the best question of a kind, if possible about none of the `taken` rows."""
    naming = kind == "name" or (kind == "auto" and names_teach_more(now))
    for ask in (_name_question, _pair_question)[:: 1 if naming else -1][: 1 + (kind == "auto")]:
        if question := ask(now, taken) or (ask(now, ()) if len(taken) else None):
            return question
    return None


def names_teach_more(now: "Snapshot") -> bool:
    """A pair's answer holds a bit at most, and a name log2(K); but a new name must be typed.

    Someone who labels rows has names in mind already.
    """
    if now.labelled.any():
        return True
    named = sum(now.sizes[each] for each in now.names) / max(sum(now.sizes.values()), 1)
    return math.log2(max(len(now.sizes), 1)) >= named + NEW_NAME_EFFORT * (1 - named)


def pair_to_ask(now: "Snapshot", taken: Collection[int] = ()) -> tuple[int, int] | None:
    disputed = [(each.pair.row_a, each.pair.row_b) for each in now.conflicts]
    skipped = [(a, b) for a, b in _skipped(now).tolist() if a != b] + disputed
    barred, fallback = {frozenset(pair) for pair in skipped}, None
    for a, b in chain(_suggested(now, skipped, taken), _doubtful(now)):
        if frozenset((a, b)) not in barred and not {a, b} <= {*taken} and now.can_ask(a, b):
            # Rows that are mostly gaps puzzle the engine, but nobody could answer about them.
            if now.source.is_legible(a) and now.source.is_legible(b):
                return a, b
            fallback = fallback or (a, b)
    return fallback


def row_to_ask(now: "Snapshot", taken: Collection[int] = ()) -> int | None:
    done = _settled(now)
    done[list(taken)] = True
    # A row that was just told apart from every name on offer would get the same offer again.
    done[now.pair_table.ends[now.pair_table.made_by("none"), 0]] = True
    suggested = (
        row
        for count in (1, SPARE_QUESTIONS)
        for row in now.model.suggest_rows(count, avoid=np.flatnonzero(done)).tolist()
    )
    legible = next((row for row in suggested if not done[row] and now.source.is_legible(row)), None)
    return next(iter(_least_sure(now, ~done)), None) if legible is None else legible


def _pair_question(now: "Snapshot", taken: Collection[int]) -> PairQuestion | None:
    rows = pair_to_ask(now, taken) if len(taken) else now.question
    return rows and PairQuestion(*rows)


def _name_question(now: "Snapshot", taken: Collection[int]) -> NameQuestion | None:
    row = row_to_ask(now, taken) if len(taken) else now.row_to_label
    if row is None:
        return None
    ranked = now.likely_clusters(np.array([row]))[0].tolist()
    return NameQuestion(row, tuple([each for each in ranked if each in now.names][:CHOICES]))


def _skipped(now: "Snapshot") -> np.ndarray:
    """Return the pairs that someone was not sure about. A single row is paired with itself."""
    rows = now.rows_of([end for pair in now.state.skipped for end in pair]).reshape(-1, 2)
    return rows[(rows >= 0).all(axis=1)]


def _settled(now: "Snapshot") -> np.ndarray:
    done, (first, second) = now.pinned | now.in_locked | (now.labels == ASIDE), _skipped(now).T
    done[first[first == second]] = True
    return done


def _suggested(
    now: "Snapshot", skipped: list[tuple[int, int]], taken: Collection[int]
) -> Iterator[list[int]]:
    avoid = np.union1d(np.flatnonzero(now.in_locked), np.array([*taken], int))
    for count in (1, SPARE_QUESTIONS):
        yield from now.model.suggest(count, skip=skipped, avoid=avoid).tolist()


def _doubtful(now: "Snapshot") -> Iterator[list[int]]:
    """The engine may want to ask only about locked clusters, while others are still unsure."""
    if now.locked:
        for row in _least_sure(now, (now.held < 0) & (now.labels != ASIDE)):
            yield [row, int(now.core_rows(now.members(now.labels[row]), 1)[0])]


def _least_sure(now: "Snapshot", among: np.ndarray) -> list[int]:
    rows = np.flatnonzero(among)
    paired = now.pair_set.group_of(rows) >= 0
    return rows[np.lexsort((now.confidence[rows], paired))][:SPARE_QUESTIONS].tolist()
