"""A project's clusters, names and pairs as the log gives them. Nothing here needs the engine."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from pairloom.cluster.estimator import MAX_CLUSTERS
from pairloom.constraints import PairSet
from pairloom.project.changes import ANSWERED, APPROVED, RECOUNTED, Change, Edit
from pairloom.project.pair_table import LocatedPairs, PairTable
from pairloom.project.pairs import Conflict, Pair, pair_key, rows_of
from pairloom.project.partition import NONE, NOVEL, OLD, Partition
from pairloom.project.sorted_pairs import SortedPairs
from pairloom.project.source import Source
from pairloom.project.state import State

ASIDE = NONE
"""The label of a row in no cluster: one that was set aside, or that has nothing to compare."""
MOST_EXAMINED = 1000  # pairs, so that a flood of them does not slow every click
NOTHING_TO_COMPARE = "Nothing to compare"


class Clustering:
    """Immutable, so pages can read it while others edit. Rows are positions in `source`."""

    def __init__(self, revision: int, source: Source, state: State, partition: Partition) -> None:
        self.revision, self.source, self.state, self.partition = revision, source, state, partition
        self._last_sorted: tuple[LocatedPairs, SortedPairs] | None = None

    def followed_by(self, revision: int, state: State, partition: Partition) -> "Clustering":
        """Return another state of the same data, which starts from the work done on these pairs."""
        other = Clustering(revision, self.source, state, partition)
        other._last_sorted = self._last_sorted
        return other

    def under(self, partition: Partition) -> "Clustering":
        """Return the same pairs and settings with other clusters."""
        agreeing = self._agreeing_pairs
        other = self.followed_by(self.revision, self.state, partition)
        other._agreeing_pairs = agreeing
        return other

    def edited(self, changes: Sequence[Change], author: str = "") -> "Clustering":
        """Return what these changes would give, before the engine responds. Nothing is stored."""
        edit, partition = Edit(-1, author, "", "", tuple(changes)), self.partition.copy()
        partition.apply([*changes, *edit.calling(partition.status["unsettled"])])
        return self.followed_by(-1, self.state.after([edit]), partition)

    def is_same_work(self, other: "Clustering") -> bool:
        """Tell whether no edit and no response of the engine lies between the two."""
        return self.partition is other.partition

    def column(self, name: str) -> np.ndarray:
        return self.partition.read(name, self.source.serials)

    @property
    def ids(self) -> pd.Index:
        return self.source.ids

    def rows_of(self, ids: Sequence[str] | frozenset[str]) -> np.ndarray:
        return rows_of(self.ids, ids)

    @property
    def n_clusters(self) -> int | str:
        """The number asked for, shifted by the splits and merges since; or "auto"."""
        asked, shift = self.state.n_clusters, self.partition.status["added"] - self.state.added
        return asked if isinstance(asked, str) else min(max(asked + shift, 1), MAX_CLUSTERS)

    @property
    def method(self) -> str:
        return self.state.method

    @property
    def seed(self) -> int:
        return self.state.seed

    @cached_property
    def aside(self) -> np.ndarray:
        """Which rows someone set aside."""
        aside, rows = np.zeros(len(self.ids), bool), self.rows_of(self.state.aside)
        aside[rows[rows >= 0]] = True
        if not len(rows):
            return aside
        # An undo, or new data, can leave no rows. The project must still open.
        return aside & ((self.column("cluster") >= 0) | (self.column("due") > 0))[~aside].any()

    @cached_property
    def labels(self) -> np.ndarray:
        """Each row's cluster number, from 0 and maybe with gaps; -1 for a row in none."""
        return np.where(self.aside, ASIDE, self.column("cluster"))

    @cached_property
    def blank(self) -> np.ndarray:
        """Which rows are in no cluster only because they have nothing to compare."""
        return (self.labels == ASIDE) & ~self.aside

    @cached_property
    def new(self) -> np.ndarray:
        """Which rows came with the latest data."""
        return self.column("arrival") != OLD

    @cached_property
    def novel(self) -> np.ndarray:
        """Which of the new rows are unlike any cluster that there was."""
        return self.column("arrival") == NOVEL

    @cached_property
    def sizes(self) -> dict[int, int]:
        counts = np.bincount(self.labels + 1)[1:]
        return {cluster: int(counts[cluster]) for cluster in np.flatnonzero(counts).tolist()}

    @property
    def clusters(self) -> list[int]:
        return list(self.sizes)

    def members(self, cluster: int) -> np.ndarray:
        return np.flatnonzero(self.labels == cluster)

    @cached_property
    def names(self) -> dict[int, str]:
        return {each: name for each in self.sizes if (name := self.partition.mark(each).name)}

    @cached_property
    def descriptions(self) -> dict[int, str]:
        marks = map(self.partition.mark, self.sizes)
        return {mark.cluster: mark.description for mark in marks if mark.description}

    @cached_property
    def themes(self) -> dict[int, str]:
        return {each: theme for each in self.sizes if (theme := self.partition.mark(each).theme)}

    @property
    def waiting_names(self) -> list[str]:
        """The names whose rows are all missing from the data."""
        present, marks = self.column("cluster"), self.partition.marks
        absent = np.setdiff1d(self.partition.columns["cluster"], present).tolist()
        names = [marks[each].name for each in absent if each in marks and marks[each].name]
        claims = self._open_claims.items()
        return names + [name for name, rows in claims if rows.max(initial=-1) < 0]

    def name_of(self, cluster: int) -> str:
        return (
            "Set aside" if cluster == ASIDE else self.names.get(cluster, f"Cluster {cluster + 1}")
        )

    def name_at(self, row: int) -> str:
        """Return the name of a row's cluster, or the reason why it has none."""
        return NOTHING_TO_COMPARE if self.blank[row] else self.name_of(int(self.labels[row]))

    @cached_property
    def locked(self) -> list[int]:
        return [cluster for cluster in self.sizes if self.partition.mark(cluster).locked]

    def locked_by(self, cluster: int) -> str:
        return self.partition.mark(cluster).locked_by

    @cached_property
    def in_locked(self) -> np.ndarray:
        return np.isin(self.labels, self.locked)

    @cached_property
    def pinned(self) -> np.ndarray:
        """Which rows a person put where they are."""
        return (self.column("pin") != NONE) & (self.labels != ASIDE)

    @cached_property
    def labelled(self) -> np.ndarray:
        """Which of the pinned rows were given a name."""
        codes = [code for code, pin in self.partition.pins.items() if pin.source == "label"]
        return self.pinned & np.isin(self.column("pin"), codes)

    @cached_property
    def vague(self) -> np.ndarray:
        """The rows that were linked on the map, and lack most of their values, unlike most rows."""
        latest = np.flatnonzero(self.pair_table.made_by("map"))[-MOST_EXAMINED:]
        rows = np.unique(self.pair_table[latest].ends)
        rows = rows[~self.source.legible(rows)]
        return rows if len(rows) and self.source.mostly_legible else rows[:0]

    @cached_property
    def at_home(self) -> np.ndarray:
        """Which rows are where they were when a person named or shaped their cluster."""
        return (self.column("home") == self.labels) & (self.labels != ASIDE)

    @cached_property
    def anchors(self) -> np.ndarray:
        return self.at_home & (self.column("anchor") > 0)

    @cached_property
    def kept(self) -> list[int]:
        """The clusters that a person has made their own. The others are the engine's guesses."""
        shaped = np.unique(self.labels[self.pinned | self.at_home]).tolist()
        return sorted({*shaped, *self.names, *self.locked})

    @cached_property
    def held(self) -> np.ndarray:
        """The cluster of each row that neither the engine nor a pair may move; else -1.

        Besides the pinned and locked rows, that is one row of every other kept cluster.
        """
        held = np.where(self.pinned | self.in_locked, self.labels, NONE)
        if len(bare := np.setdiff1d(self.kept, held[held != NONE])):
            rows = np.flatnonzero(np.isin(self.labels, bare))
            paired = self._agreeing_pairs.pair_set.group_of(rows) >= 0
            rows = rows[np.lexsort((~self.anchors[rows], paired, ~self.at_home[rows]))]
            clusters, first = np.unique(self.labels[rows], return_index=True)
            held[rows[first]] = clusters
        return held

    @property
    def unsettled(self) -> bool:
        return bool(self.partition.status["unsettled"])

    @property
    def only_answered(self) -> bool:
        """Whether the engine has answers to respond to, and no request to guess afresh."""
        return self.partition.status["unsettled"] in (ANSWERED, APPROVED)

    @property
    def no_news_of_rows(self) -> bool:
        """Whether nothing that awaits the engine says where any row belongs."""
        return self.partition.status["unsettled"] in (APPROVED, RECOUNTED)

    @cached_property
    def due(self) -> np.ndarray:
        """Which rows the engine has yet to place."""
        return (self.column("due") > 0) & ~self.aside

    @cached_property
    def unclaimed(self) -> dict[str, np.ndarray]:
        """The names that have yet to find their clusters, with the rows that they can go by."""
        found = {name: rows[rows >= 0] for name, rows in self._open_claims.items()}
        return {name: rows for name, rows in found.items() if len(rows)}

    @property
    def withdrawn(self) -> list[str]:
        """The names that found their clusters, but whose edits no longer stand."""
        return [name for name in self.partition.status["claimed"] if name not in self.state.claims]

    @property
    def awaits_engine(self) -> bool:
        return bool(self.unsettled or self.due.any() or self.unclaimed or self.withdrawn)

    @cached_property
    def sorted_pairs(self) -> SortedPairs:
        pairs = self._agreeing_pairs.under(self.held)
        return pairs if self.awaits_engine else pairs.holding(self.labels)

    @property
    def pairs(self) -> list[Pair]:
        """The stored pairs that are in force, oldest first."""
        return self.sorted_pairs.in_force

    @property
    def pair_table(self) -> PairTable:
        """The same pairs, to count or choose among without walking through them."""
        return self.sorted_pairs.table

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

    def stored_pair(self, a: str, b: str, same: bool) -> Pair | None:
        return self.state.pairs.get(pair_key(a, b, same))

    def seniority(self, pairs: Sequence[Pair]) -> list[int]:
        """Return the place of each of these among all stored pairs, 0 being the oldest."""
        places = {key: place for place, key in enumerate(self.state.pairs)}
        return [places[pair_key(pair.a, pair.b, pair.same)] for pair in pairs]

    @cached_property
    def _agreeing_pairs(self) -> SortedPairs:
        """The pairs sorted against each other alone."""
        earlier, found = self._last_sorted or (None, None)
        located = LocatedPairs(self.state.pairs.values(), self.ids, earlier)
        if not (earlier and found and located.table is earlier.table):
            found = SortedPairs.from_table(located.table, len(self.ids))
        self._last_sorted = located, found
        return found

    @cached_property
    def _open_claims(self) -> dict[str, np.ndarray]:
        claimed, claims = self.partition.status["claimed"], self.state.claims.items()
        return {name: self.rows_of(ids) for name, (ids, seq) in claims if claimed.get(name) != seq}
