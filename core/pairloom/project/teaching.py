"""What the engine is told about a project."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pairloom.cluster.estimator import MAX_CLUSTERS
from pairloom.numeric.sampling import thinned
from pairloom.project.cache import content_key
from pairloom.project.clustering import Clustering
from pairloom.project.derived import ProjectModel
from pairloom.project.partition import NONE

TAUGHT_ROWS = 2000  # the engine's cost grows with its labelled rows
SWEEP_ROWS, SWEEP_SHARE = 10, 1 / 3
UNPICKED = ("question", "none", "audit", "import", "column")  # sources of pairs
NO_PAIRS = np.empty((0, 2), np.int64)


@dataclass(frozen=True, eq=False)
class Teaching:
    must_link: np.ndarray
    cannot_link: np.ndarray
    n_clusters: int | str
    set_aside: np.ndarray
    labels: dict[int, int]
    """Cluster numbers by row."""
    method: str
    presumed: np.ndarray
    """The rows that are no fair test of the engine: its own choices, and only its mistakes."""
    picked: np.ndarray
    """The paired or labelled rows that someone chose, rather than was asked about."""

    @classmethod
    def from_work(cls, now: Clustering, blank_rows: np.ndarray) -> Self:
        """The pairs and settings, with each kept cluster as a label on some of its rows."""
        asked, pairs = now.n_clusters, now.pair_table
        count = asked if isinstance(asked, str) else max(asked, len(now.kept))
        left_out, labels = _left_out(now, blank_rows), _kept_labels(now)
        strangers = pairs[pairs.made_by("review")].ends[:, 0]
        rows = np.array([*labels, *strangers], np.int64)
        presumed = _presumed(now, rows)
        # Where a row of gaps lies is chance, so its pairs hold but say nothing of its neighbours.
        must, cannot = (_not_touching(each, now.vague) for each in now.pair_set.listed)
        picked = _picked(now, np.fromiter(labels, np.int64))
        return cls(must, cannot, count, left_out, labels, now.method, presumed, picked)

    @classmethod
    def from_clusters(cls, now: Clustering, blank_rows: np.ndarray) -> Self:
        """Every cluster just as it is, guess or not, so as to place other rows among them."""
        left_out, labels = _left_out(now, blank_rows), now.labels.copy()
        labels[left_out] = NONE
        labels[now.due & np.isin(labels, labels[~now.due])] = NONE
        largest = np.argsort(-np.bincount(labels + 1)[1:], kind="stable")[:MAX_CLUSTERS]
        rows = _sample(np.flatnonzero(np.isin(labels, largest)), labels)
        taught = dict(zip(rows.tolist(), labels[rows].tolist(), strict=True))
        count, presumed = len({*taught.values()}) or 1, _presumed(now, rows)
        return cls(NO_PAIRS, NO_PAIRS, count, left_out, taught, "default", presumed, NO_PAIRS[:, 0])

    @property
    def rows(self) -> np.ndarray:
        """The labelled rows, then the ends of the pairs."""
        labelled = np.fromiter(self.labels, np.int64)
        return np.concatenate([labelled, self.must_link.ravel(), self.cannot_link.ravel()])

    def without(self, rows: np.ndarray) -> Self:
        """Leave out these rows' labels, and the pairs that touch them."""
        pairs = self.must_link, self.cannot_link
        must, cannot = (_not_touching(each, rows) for each in pairs)
        labelled = np.setdiff1d(np.fromiter(self.labels, np.int64), rows).tolist()
        labels = {row: self.labels[row] for row in labelled}
        return replace(self, must_link=must, cannot_link=cannot, labels=labels)

    @cached_property
    def key(self) -> str:
        labels = np.array(sorted(self.labels.items()))
        pairs = self.must_link, self.cannot_link
        return content_key(
            *pairs, self.n_clusters, self.set_aside, labels, self.method, self.presumed, self.picked
        )

    def given_to(self, model: ProjectModel) -> ProjectModel:
        """Return a model that knows just this. The one given is not changed."""
        if model.taught == self.key:
            return model
        model = copy.copy(model)
        model.update(
            must_link=self.must_link,
            cannot_link=self.cannot_link,
            n_clusters=self.n_clusters,
            set_aside=self.set_aside,
            labels=self.labels,
            method=self.method,
            presumed=self.presumed,
            picked=self.picked,
        )
        model.taught = self.key
        return model


def _not_touching(pairs: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return pairs[~np.isin(pairs, rows).any(axis=1)] if len(rows) else pairs


def _picked(now: Clustering, labelled: np.ndarray) -> np.ndarray:
    pairs, asked = now.pair_table, [code for code, pin in now.partition.pins.items() if pin.asked]
    picked = np.zeros(len(now.labels), bool)
    picked[labelled] = ~np.isin(now.column("pin")[labelled], asked)
    picked[pairs.ends.compress(~pairs.made_by(*UNPICKED), axis=0)] = True
    return np.flatnonzero(picked)


def _left_out(now: Clustering, blank_rows: np.ndarray) -> np.ndarray:
    """The expert may know where a blank row belongs, and say so by hand or with a must-link."""
    pairs, left_out = now.pair_set, now.aside.copy()
    if len(blank_rows):
        blank = blank_rows[~(now.at_home | (now.held != NONE))[blank_rows]]
        linked = pairs.group_of(pairs.rows[~np.isin(pairs.rows, blank)])
        left_out[blank[~np.isin(pairs.group_of(blank), linked)]] = True
    return np.flatnonzero(left_out & ~left_out.all())


def _presumed(now: Clustering, rows: np.ndarray) -> np.ndarray:
    """Return those rows that have no label, or got it in one sweep over much of a cluster."""
    if not len(rows):
        return rows
    codes, sizes = now.column("pin") + 1, np.bincount(now.labels + 1)[now.labels + 1]
    swept = np.bincount(codes)[codes] >= np.maximum(SWEEP_ROWS, SWEEP_SHARE * sizes)
    return rows[(swept | ~now.labelled)[rows]]


def _kept_labels(now: Clustering) -> dict[int, int]:
    """Anchors are the engine's own choice of rows, so they give way to a person's pairs."""
    if not now.kept:
        return {}
    pairs, labels, held = now.pair_set, now.labels, now.held != NONE
    by_hand = np.flatnonzero(now.pinned)
    others = np.flatnonzero((held | now.anchors) & ~now.pinned)
    rows = np.union1d(_sample(by_hand, labels), _sample(others, labels, TAUGHT_ROWS - len(by_hand)))

    homes = np.full(pairs.n_groups + 1, NONE)
    bound = pairs.rows[held[pairs.rows]]
    groups, first = np.unique(pairs.group_of(bound), return_index=True)
    homes[groups] = labels[bound[first]]
    votes = np.column_stack([pairs.group_of(rows), labels[rows]])
    votes, counts = np.unique(votes[votes[:, 0] >= 0], axis=0, return_counts=True)
    for group, cluster in votes[np.argsort(-counts, kind="stable")].tolist():
        if homes[group] == NONE and cluster not in homes[pairs.kept_from(group)]:
            homes[group] = cluster
    group = pairs.group_of(rows)
    rows = np.union1d(rows[(group < 0) | (homes[group] == labels[rows])], bound[first])
    lone = np.flatnonzero(held & ~np.isin(labels, labels[rows]))
    rows = np.union1d(rows, _sample(lone, labels, 0))
    return dict(zip(rows.tolist(), labels[rows].tolist(), strict=True))


def _sample(rows: np.ndarray, labels: np.ndarray, budget: int = TAUGHT_ROWS) -> np.ndarray:
    """Return about `budget` of the rows: all of the small clusters, and some of every cluster."""
    rows = rows[np.argsort(labels[rows], kind="stable")]
    groups = np.split(rows, np.unique(labels[rows], return_index=True)[1][1:])
    chosen = []
    for left, group in zip(range(len(groups), 0, -1), sorted(groups, key=len), strict=True):
        chosen.append(thinned(group, max(budget // left, 2)))
        budget -= len(chosen[-1])
    return np.concatenate(chosen)
