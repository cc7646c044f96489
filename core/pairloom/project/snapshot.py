"""All that pages and exports read: the stored clusters, and what the engine makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pairloom.data import Dataset
from pairloom.data.wording import counted
from pairloom.graph.neighbours import neighbours_of
from pairloom.numeric.sampling import thinned
from pairloom.project.asking import pair_to_ask, row_to_ask
from pairloom.project.changes import Change
from pairloom.project.clustering import ASIDE, NOTHING_TO_COMPARE, Clustering
from pairloom.project.derived import ProjectModel
from pairloom.project.draft import Draft
from pairloom.project.overlap import overlap
from pairloom.project.partition import Partition
from pairloom.project.settling import settle
from pairloom.project.teaching import Teaching


@dataclass(frozen=True, eq=False)
class Placement:
    """Where each of some rows belongs."""

    labels: np.ndarray
    confidence: np.ndarray
    blank: np.ndarray
    """Which rows are in no cluster because they have nothing to compare."""
    names: pd.api.extensions.ExtensionArray
    """The name of each row's cluster, or the reason why it has none."""
    novel: np.ndarray | None = None
    """For another file's rows: which are unlike any cluster."""


class Snapshot(Clustering):
    """The engine's clusters may differ from the stored ones. They only advise."""

    def __init__(self, clustering: Clustering, model: ProjectModel) -> None:
        vars(self).update(vars(clustering))  # with all that it has worked out already
        self.model = model

    def after(self, changes: Sequence[Change], author: str = "") -> "Snapshot":
        """Return what these changes would lead to. Nothing is stored."""
        return Snapshot(*settle(self.edited(changes, author), self.model))

    @property
    def without_pairs(self) -> "Snapshot":
        """The clusters that the same settings give with nothing taught, numbered like these."""
        return self._untaught if self.state.pairs or self.kept else self

    @property
    def taught(self) -> str:
        """A key to all that the engine has been told."""
        return self.model.taught

    @property
    def embedding(self) -> np.ndarray:
        return self.model.embedding_

    def neighbours(self, row: int, count: int) -> np.ndarray:
        return neighbours_of(self.embedding, row, count)

    @property
    def trust(self) -> dict[tuple[int, int], float]:
        """By (low row, high row), the chance that a pair is not a slip."""
        return self.model.trust_

    @cached_property
    def likeliest(self) -> np.ndarray:
        """The cluster that the engine would put each row in."""
        return self._numbers[self.model.labels_]

    @cached_property
    def confidence(self) -> np.ndarray:
        """The chance that each row belongs where it is: 1 if a person said so, 0 if in none."""
        sure = self.model.confidence_
        # A row that the engine would put elsewhere has at most what that cluster leaves.
        sure = np.where(self.likeliest == self.labels, sure, np.minimum(sure, 1 - sure))
        return np.where(self.pinned | self.in_locked, 1, sure * (self.labels != ASIDE))

    @cached_property
    def runner_up(self) -> np.ndarray:
        """Each row's likeliest cluster other than its own, or -1 if it has none."""
        second = self._numbers[self.model.runner_up_]
        rival = np.where(self.likeliest == self.labels, second, self.likeliest)
        return np.where((rival == self.labels) | (self.labels == ASIDE), ASIDE, rival)

    def likely_clusters(self, rows: np.ndarray) -> np.ndarray:
        """Return, for each row, every cluster from the likeliest to the least likely."""
        scores = np.full((len(rows), max(self.sizes) + 2), -np.inf, np.float32)
        np.maximum.at(scores.T, self._numbers[:-1], self.model.cluster_scores(rows).T)
        clusters = np.array(self.clusters)
        return clusters[np.argsort(-scores[:, clusters], axis=1, kind="stable")]

    def learned_embedding(self) -> np.ndarray:
        """Return the rows as points whose distances follow what was taught."""
        return self.model.learned_embedding()

    @property
    def taught_rows(self) -> np.ndarray:
        """The rows that the engine has a label or a pair for, some of them repeated."""
        return self._teaching.rows

    def learned_without(self, rows: np.ndarray) -> np.ndarray:
        """Return the `learned_embedding` of an engine that was told nothing about these rows."""
        return self._teaching.without(rows).given_to(self.model).learned_embedding()

    def additions(self, cluster: int) -> np.ndarray:
        """Return the rows that the engine would add to a cluster, the likeliest first."""
        outside = (self.labels != cluster) & ~(self.aside | self.pinned | self.in_locked)
        rows = np.flatnonzero(outside & (self.likeliest == cluster))
        return rows[np.argsort(-self.model.confidence_[rows], kind="stable")]

    def core_rows(self, rows: np.ndarray, count: int) -> np.ndarray:
        """Return up to `count` of `rows`, spread over the surer half of them, the surest first."""
        surest = rows[np.argsort(-self.confidence[rows], kind="stable")]
        return thinned(surest[: max(len(rows) // 2, count)], count)

    @property
    def notes(self) -> list[str]:
        used, asked = len(self.sizes), self.n_clusters
        if asked in ("auto", used):
            return []
        if self.model.notes_ and self.model.n_clusters_ == used:
            return self.model.notes_
        kept = "named, signed-off and hand-made clusters stay"
        cause = kept if self.kept else "the data has changed"
        return [f"Using {counted(used, 'cluster')}, not {asked}: {cause}."]

    @cached_property
    def question(self) -> tuple[int, int] | None:
        """The rows most worth asking about, or None when nothing is left to ask."""
        return pair_to_ask(self)

    def can_ask(self, a: int, b: int) -> bool:
        """Tell whether either answer could be taken, and would leave the locked clusters alone."""
        rows, pairs = [a, b], self.pair_set
        if a == b or ASIDE in self.labels[rows] or self.in_locked[rows].any():
            return False
        bound = pairs.group_of(pairs.rows[self.held[pairs.rows] >= 0])
        if ((self.held[rows] >= 0) | np.isin(pairs.group_of(rows), bound)).all():
            return False
        stored = (self.stored_pair(self.ids[a], self.ids[b], same) for same in (True, False))
        return any(stored) or not pairs.implied([rows])[0]

    @cached_property
    def row_to_label(self) -> int | None:
        """The row most worth naming, or None when there is none left."""
        return row_to_ask(self)

    @property
    def placement(self) -> Placement:
        return self._placed(self.labels, self.confidence, self.blank)

    def place(self, new: Dataset) -> Placement:
        """Give the rows of another file the clusters they fit best."""
        matrix, blank = self.source.features().encode(new)
        model, numbers = self._classifier
        memberships = model.predict_proba(matrix)
        labels = np.where(blank, ASIDE, numbers[memberships.argmax(axis=1)])
        novel = blank | self.model.novel(matrix)
        return replace(self._placed(labels, memberships.max(axis=1), blank), novel=novel)

    def _placed(self, labels: np.ndarray, confidence: np.ndarray, blank: np.ndarray) -> Placement:
        titles = [*map(self.name_of, range(ASIDE, labels.max(initial=0) + 1)), NOTHING_TO_COMPARE]
        names = pd.array(titles, dtype="str").take(np.where(blank, -1, labels - ASIDE))
        return Placement(labels, np.where(labels == ASIDE, np.nan, confidence), blank, names)

    @cached_property
    def _teaching(self) -> Teaching:
        return Teaching.from_work(self, self.model.blank_)

    @cached_property
    def _numbers(self) -> np.ndarray:
        return _numbers_for(self.model, self)

    @cached_property
    def _classifier(self) -> tuple[ProjectModel, np.ndarray]:
        if (self.likeliest == self.labels).all():
            return self.model, self._numbers
        model = Teaching.from_clusters(self, self.model.blank_).given_to(self.model)
        return model, _numbers_for(model, self)

    @cached_property
    def _untaught(self) -> "Snapshot":
        state = replace(self.state, pairs={}, claims={}, n_clusters=self.n_clusters, added=0)
        draft = Draft(Clustering(-1, self.source, state, Partition()))
        draft.put(np.arange(len(self.ids)), cluster=self.labels)
        draft.partition.status["unsettled"] = True
        return Snapshot(*settle(draft.outcome(), self.model))


def _numbers_for(model: ProjectModel, now: Clustering) -> np.ndarray:
    """Return the stored cluster that each of the engine's stands for, and -1 at the end."""
    shared = overlap(model.labels_, now.labels)
    numbers = np.full(model.n_clusters_ + 1, ASIDE)
    if shared.size:
        numbers[: len(shared)] = np.where(shared.any(axis=1), shared.argmax(axis=1), ASIDE)
    for label, cluster in model.cluster_names_.items():
        if cluster in now.sizes:
            numbers[label] = cluster
    return numbers
