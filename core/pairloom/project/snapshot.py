"""A project's clusters, names and pairs at one moment."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Self

import numpy as np
import pandas as pd

from pairloom.cluster import LocalClustering
from pairloom.constraints import PairSet
from pairloom.data import Dataset
from pairloom.project.changes import Change, Edit
from pairloom.project.derived import ProjectModel
from pairloom.project.numbering import match_numbers
from pairloom.project.pairs import Conflict, Pair, SortedPairs, rows_of
from pairloom.project.source import Source
from pairloom.project.state import State

ASIDE = -1
"""The label of a row in no cluster: one that was set aside, or that has nothing to compare."""
NOTHING_TO_COMPARE = "Nothing to compare"
SPARE_QUESTIONS = 40
Recall = Callable[[str], list[int] | None]


@dataclass(frozen=True, eq=False)
class Placement:
    """Where each of some rows belongs."""

    labels: np.ndarray
    confidence: np.ndarray
    blank: np.ndarray
    """Which rows are in no cluster because they have nothing to compare."""
    names: pd.api.extensions.ExtensionArray
    """The name of each row's cluster, or the reason why it has none."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Immutable, so pages can read it while others edit."""

    revision: int
    source: Source
    state: State
    sorted_pairs: SortedPairs
    model: LocalClustering
    numbers: np.ndarray
    """The cluster number of each of the engine's labels."""
    partition: str
    """A fingerprint of the engine's labels."""
    blank: np.ndarray
    """Which rows are in no cluster only because they have nothing to compare."""

    @classmethod
    def solve(
        cls,
        state: State,
        source: Source,
        model: LocalClustering,
        earlier_labels: np.ndarray | None = None,
        recall: Recall = lambda partition: None,
        revision: int = -1,
    ) -> Self:
        """Cluster under `state`. A result seen before gets its old numbers; others are matched."""
        pairs = SortedPairs.from_statements(state.statements.values(), source.ids)
        aside = rows_of(source.ids, state.aside)
        aside = aside[aside >= 0]
        blank = np.zeros(len(source.ids), bool)
        if isinstance(model, ProjectModel) and not _are_named(model.blank_, state, source.ids):
            blank[_unlinked(model.blank_, pairs.pair_set)] = True
        blank[aside] = False
        aside = np.union1d(aside, np.flatnonzero(blank))
        model = copy.copy(model)
        model.update(
            must_link=pairs.must_link,
            cannot_link=pairs.cannot_link,
            n_clusters=state.n_clusters,
            method=state.method,
            # Two people's edits, or new data, can leave no rows. The project must still open.
            set_aside=aside if len(aside) < len(source.ids) else None,
        )
        partition = sha256(model.labels_.astype("<i2").tobytes()).hexdigest()[:24]
        numbers = recall(partition) or match_numbers(model.labels_, earlier_labels)
        blank &= model.labels_ == ASIDE
        return cls(
            revision, source, state, pairs, model, np.asarray(numbers, int), partition, blank
        )

    def after(self, changes: Sequence[Change], author: str = "") -> Self:
        """Return what these changes would give. Nothing is stored."""
        state = self.state.after([Edit(-1, author, "", "trial", tuple(changes))])
        return self.solve(state, self.source, self.model, self.labels)

    @cached_property
    def without_pairs(self) -> Self:
        """The clusters that the same settings give with no pairs, numbered like these."""
        if not self.state.statements:
            return self
        return self.solve(replace(self.state, statements={}), self.source, self.model, self.labels)

    @property
    def ids(self) -> pd.Index:
        return self.source.ids

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's cluster number, from 0 and maybe with gaps; -1 for a row in none."""
        return np.append(self.numbers, ASIDE).astype(np.int32)[self.model.labels_]

    @cached_property
    def sizes(self) -> dict[int, int]:
        counts = np.bincount(self.labels + 1)[1:]
        return {cluster: int(counts[cluster]) for cluster in np.flatnonzero(counts).tolist()}

    @property
    def clusters(self) -> list[int]:
        return list(self.sizes)

    @property
    def confidence(self) -> np.ndarray:
        return self.model.confidence_

    @cached_property
    def runner_up(self) -> np.ndarray:
        """Each row's second likeliest cluster, or -1 if it has none."""
        return np.append(self.numbers, ASIDE)[self.model.runner_up_]

    @property
    def notes(self) -> list[str]:
        return self.model.notes_

    @property
    def pairs(self) -> list[Pair]:
        """The pairs in force, oldest first."""
        return self.sorted_pairs.in_force

    @property
    def conflicts(self) -> list[Conflict]:
        return self.sorted_pairs.conflicts

    @property
    def unmatched(self) -> list[Pair]:
        """The stored pairs that name an id which is not in the data."""
        return self.sorted_pairs.unmatched

    @property
    def pair_set(self) -> PairSet:
        return self.sorted_pairs.pair_set

    @cached_property
    def name_homes(self) -> dict[str, int | None]:
        """The cluster that each name has followed, or None if its rows are gone."""
        homes: dict[str, int | None] = {}
        for name, anchors in self.state.names.items():
            rows = self.rows_of(anchors)
            votes = np.bincount(self.labels[rows[rows >= 0]] + 1)[1:]
            homes[name] = int(votes.argmax()) if votes.any() else None
        return homes

    @cached_property
    def names(self) -> dict[int, str]:
        """The named clusters. One that several names have followed shows them all."""
        names: dict[int, str] = {}
        for name, home in self.name_homes.items():
            if home is not None:
                names[home] = f"{names[home]} + {name}" if home in names else name
        return names

    def name_of(self, cluster: int) -> str:
        if cluster == ASIDE:
            return "Set aside"
        return self.names.get(cluster, f"Cluster {cluster + 1}")

    def name_at(self, row: int) -> str:
        """Return the name of a row's cluster, or the reason why it has none."""
        return NOTHING_TO_COMPARE if self.blank[row] else self.name_of(int(self.labels[row]))

    @cached_property
    def aside(self) -> np.ndarray:
        """Which rows someone set aside."""
        return (self.labels == ASIDE) & ~self.blank

    def rows_of(self, ids: Sequence[str]) -> np.ndarray:
        return rows_of(self.ids, ids)

    def members(self, cluster: int) -> np.ndarray:
        return np.flatnonzero(self.labels == cluster)

    def core_rows(self, rows: np.ndarray, count: int) -> np.ndarray:
        """Return up to `count` of `rows`, spread over the surer half of them, the surest first."""
        surest = rows[np.argsort(-self.confidence[rows], kind="stable")]
        half = max(len(rows) // 2, min(count, len(rows)))
        return surest[np.unique(np.linspace(0, half - 1, min(count, half)).astype(int))]

    @cached_property
    def question(self) -> tuple[int, int] | None:
        """The rows most worth asking about, or None when nothing is left to ask."""
        skip = self.rows_of([end for pair in self.state.skipped for end in pair]).reshape(-1, 2)
        disputed = [(each.pair.row_a, each.pair.row_b) for each in self.conflicts]
        skipped = [(a, b) for a, b in skip.tolist() if a >= 0 and b >= 0]
        # Rows that are mostly gaps puzzle the engine, but nobody could answer about them.
        for count in (1, SPARE_QUESTIONS):
            best = [(a, b) for a, b in self.model.suggest(count, skip=skipped + disputed).tolist()]
            if answerable := next((q for q in best if all(map(self.source.is_legible, q))), None):
                return answerable
        return best[0] if best else None

    @property
    def placement(self) -> Placement:
        return self._placed(self.labels, self.confidence, self.blank)

    def place(self, new: Dataset) -> Placement:
        """Give the rows of another file the clusters they fit best."""
        matrix, blank = self.source.features().encode(new)
        memberships = self.model.predict_proba(matrix)
        labels = np.where(blank, ASIDE, self.numbers[memberships.argmax(axis=1)])
        return self._placed(labels, memberships.max(axis=1), blank)

    def _placed(self, labels: np.ndarray, confidence: np.ndarray, blank: np.ndarray) -> Placement:
        titles = [*map(self.name_of, range(ASIDE, labels.max(initial=0) + 1)), NOTHING_TO_COMPARE]
        names = pd.array(titles, dtype="str").take(np.where(blank, -1, labels - ASIDE))
        return Placement(labels, np.where(labels == ASIDE, np.nan, confidence), blank, names)


def _are_named(blank_rows: np.ndarray, state: State, ids: pd.Index) -> bool:
    """A cluster of such rows may have a name from 0.1.0, or from other columns. It stays."""
    return len(blank_rows) > 0 and any(
        np.isin(rows_of(ids, anchors), blank_rows).sum() > len(anchors) / 2
        for anchors in state.names.values()
    )


def _unlinked(blank_rows: np.ndarray, pairs: PairSet) -> np.ndarray:
    """The expert may know where a blank row belongs, and say so with a must-link to a full one."""
    anchored = pairs.group_of(np.setdiff1d(pairs.rows, blank_rows))
    return blank_rows[~np.isin(pairs.group_of(blank_rows), anchored)]
