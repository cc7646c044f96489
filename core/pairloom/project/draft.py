"""An edit in the making: a copy of the partition to work on, and changes to go with it."""

from collections.abc import Collection
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pairloom.project.changes import Amend, ByHand, Change, Link, Pin, SetAside, Unlink
from pairloom.project.clustering import Clustering
from pairloom.project.pairs import Conflict, ConflictError
from pairloom.project.partition import NONE
from pairloom.project.store import now as time_now


class Draft:
    def __init__(self, now: Clustering, author: str = "", reserved: Collection[int] = ()) -> None:
        self.now, self.author, self.reserved = now, author, set(reserved)
        self.partition = now.partition.copy(int(now.source.serials.max()) + 1)
        self.changes: list[Change] = []

    def finish(self) -> list[Change]:
        return [*self.changes, *self.now.partition.changes_to(self.partition)]

    def outcome(self) -> Clustering:
        """Return the clusters as drafted so far."""
        if self.changes:
            return self.now.edited(self.finish(), self.author)
        return self.now.under(self.partition.copy())

    def get(self, column: str) -> np.ndarray:
        return self.partition.read(column, self.now.source.serials)

    def put(self, rows: np.ndarray, **values: ArrayLike) -> None:
        serials = self.now.source.serials[rows]
        for column, value in values.items():
            self.partition.columns[column][serials] = value

    def mark(self, cluster: int, **fields: Any) -> None:
        self.partition.apply([replace(self.partition.mark(cluster), **fields)])

    def new_numbers(self, how_many: int) -> list[int]:
        """Return the lowest numbers that no cluster has, and that no undo could bring back."""
        taken = self.reserved | self.partition.numbers() if how_many else set()
        free = (number for number in count() if number not in taken)
        numbers = [next(free) for _ in range(how_many)]
        self.reserved.update(numbers)
        return numbers

    def place(self, rows: np.ndarray, cluster: int) -> None:
        """Put rows in a cluster, free of whatever tied them to another."""
        if len(aside := rows[self.now.aside[rows]]):
            self.changes.append(SetAside(self.now.ids[aside].tolist(), aside=False))
        self.put(rows[self.get("cluster")[rows] != cluster], home=NONE, anchor=0, pin=NONE)
        self.put(rows, cluster=cluster, due=0)

    def pin(self, rows: np.ndarray, cluster: int, source: str, asked: bool = False) -> None:
        """Place rows for good. One that is labelled there already stays as it is."""
        self.place(rows, cluster)
        pins = self.partition.pins
        enough = [code for code, pin in pins.items() if pin.source in (source, "label")]
        if len(rows := rows[~np.isin(self.get("pin")[rows], enough)]):
            pins[len(pins)] = Pin(len(pins), cluster, source, self.author, time_now(), asked)
            self.put(rows, pin=len(pins) - 1)

    def keep(self, cluster: int, anchors: np.ndarray) -> None:
        """Make a cluster the home of the rows that are in it now."""
        columns = self.partition.columns
        earlier = columns["home"] == cluster
        columns["home"][earlier], columns["anchor"][earlier] = NONE, 0
        rows = np.flatnonzero(self.get("cluster") == cluster)
        present = int(np.count_nonzero(~self.now.aside[rows]))
        self.mark(cluster, quorum=present and present // 2 + 1)
        self.put(rows, home=cluster, anchor=0)
        self.put(anchors, anchor=1)

    def link(self, hub: int, rows: np.ndarray, same: bool, source: str) -> None:
        """Pair a row with each of the others, where the pairs do not imply that already."""
        ends = np.column_stack([np.full(len(rows), hub), rows])
        lacking = self.outcome().pair_set.implied(ends) != (1 if same else -1)
        centre = self.now.ids[hub]
        self.changes += [Link(centre, b, same, source=source) for b in self.now.ids[rows[lacking]]]

    def overrule_pairs(self) -> None:
        """Drop the author's pairs that the draft breaks. Anyone else's stay, in dispute."""
        now, before, after = self.now, self.now.column("cluster"), self.get("cluster")
        pairs = now.sorted_pairs
        broken = pairs.broken_by(after) & ~pairs.broken_by(np.where(now.aside, NONE, before))
        for pair in pairs.table[broken].records():
            if (before != after)[[pair.row_a, pair.row_b]].any():
                own = pair.author == self.author
                self.changes.append(Unlink(*pair[:3]) if own else Amend(*pair[:3], overruled=True))

    def close_by_hand(self) -> None:
        """Leave the engine out of it, and let a fixed number of clusters follow."""
        if self.finish():
            self.partition.status["added"] += len(self.outcome().sizes) - len(self.now.sizes)
            self.changes.append(ByHand())

    def new_conflicts(self) -> list[Conflict]:
        known = {conflict.pair[:3] for conflict in self.now.conflicts}
        return [each for each in self.outcome().conflicts if each.pair[:3] not in known]

    def refuse_conflicts(self, also_among_pairs: bool) -> None:
        for conflict in self.new_conflicts():
            if also_among_pairs or not conflict.chain:
                raise ConflictError(conflict)


def commonest(labels: np.ndarray) -> int:
    """Return the cluster that most of the rows are in, or -1 if none is in any."""
    counts = np.bincount(labels + 1)[1:]
    return int(counts.argmax()) if len(counts) else NONE
