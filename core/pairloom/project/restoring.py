"""Clusters as they travel in a bundle, and putting them into another project."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from pairloom.errors import InputError
from pairloom.project.changes import ByHand, Mark, Pin, Recluster, SetAside, Setting
from pairloom.project.clustering import Clustering
from pairloom.project.draft import Draft
from pairloom.project.partition import NONE
from pairloom.project.shaping import give_name

COLUMNS = ("cluster", "home", "anchor", "pin", "aside")


@dataclass(frozen=True, eq=False)
class SavedClusters:
    rows: pd.DataFrame
    """`COLUMNS`, by id."""
    marks: list[Mark]
    pins: list[Pin]
    n_clusters: int | str

    @classmethod
    def from_clustering(cls, now: Clustering) -> Self:
        columns = {name: now.column(name) for name in COLUMNS[:-1]} | {"aside": now.aside}
        rows, partition = pd.DataFrame(columns, now.ids).astype(int), now.partition
        pins = [partition.pins[code] for code in np.setdiff1d(rows["pin"], NONE)]
        return cls(rows, list(partition.marks.values()), pins, now.n_clusters)

    @property
    def names(self) -> set[str]:
        return {mark.name for mark in self.marks}

    @property
    def held_ids(self) -> pd.Index:
        """The rows that were pinned or locked."""
        locked = [mark.cluster for mark in self.marks if mark.locked]
        return self.rows.index[(self.rows["pin"] != NONE) | self.rows["cluster"].isin(locked)]


def restore(draft: Draft, saved: SavedClusters) -> None:
    """Bring back the kept clusters and K. A project with no work in it takes the guesses too."""
    now, marks = draft.now, {mark.cluster: mark for mark in saved.marks}
    table = saved.rows.assign(row=now.rows_of(saved.rows.index.tolist())).query("row >= 0")
    untouched = not (now.state.pairs or now.kept or now.state.aside or draft.reserved)
    if untouched and len(table):
        draft.partition.columns["cluster"][:], draft.partition.columns["due"][:] = NONE, 1
    for number, rows in table[table["cluster"] != NONE].groupby("cluster"):
        mark = marks.get(int(number), Mark(int(number)))
        if untouched:
            _fill(draft, saved, rows, mark, mark.cluster)
        elif mark != Mark(mark.cluster) or ((rows["pin"] != NONE) | (rows["home"] == number)).any():
            _fill(draft, saved, rows, mark, _counterpart(draft, rows["row"].to_numpy(), mark))
    aside = table["row"][table["aside"] > 0].to_numpy()
    if len(aside := aside[~(now.aside | now.in_locked)[aside]]):
        draft.changes.append(SetAside(now.ids[aside].tolist()))
    if saved.n_clusters != now.n_clusters:
        draft.changes.append(Setting("n_clusters", saved.n_clusters, now.partition.status["added"]))
    if draft.finish():
        draft.changes.append(Recluster())
        after = draft.outcome()
        if untouched and len(table) and not after.sorted_pairs.broken_by(after.labels).any():
            draft.changes[-1] = ByHand()
            draft.partition.status["unsettled"] = False


def copy_pins(
    draft: Draft,
    rows: np.ndarray,
    codes: np.ndarray,
    theirs: Iterable[Pin],
    numbers: Mapping[int, int],
) -> None:
    """Give the rows that have no pin theirs from another project, whose clusters get `numbers`."""
    codes, pins = np.where(draft.get("pin")[rows] == NONE, codes, NONE), draft.partition.pins
    wanted = set(codes.tolist())
    for pin in (pin for pin in theirs if pin.code in wanted):
        origin = numbers.get(pin.cluster, pin.cluster)
        pins[len(pins)] = replace(pin, code=len(pins), cluster=origin)
        draft.put(rows[codes == pin.code], pin=len(pins) - 1)


def _counterpart(draft: Draft, rows: np.ndarray, mark: Mark) -> int:
    """Return the cluster of the same name or the same rows, or else a new one."""
    now = draft.now
    first = int(now.labels[rows[0]])
    same_rows = first != NONE and set(now.members(first)) == set(rows[~now.aside[rows]])
    named = [cluster for cluster, name in now.names.items() if name == mark.name]
    cluster = next(iter(named), first if same_rows else NONE)
    changed = rows[(now.labels[rows] != cluster) & ~now.aside[rows]]
    for locked in set(now.locked) & {*now.labels[changed], *[cluster] * bool(len(changed))}:
        raise InputError(f"The file would change {now.name_of(locked)}, which is signed off.")
    if cluster == NONE:
        return draft.new_numbers(1)[0]
    if mark.locked and cluster not in now.locked:
        strangers = np.setdiff1d(np.flatnonzero(draft.get("cluster") == cluster), rows)
        draft.put(strangers[~now.pinned[strangers]], cluster=NONE, home=NONE, due=1)
    return cluster


def _fill(
    draft: Draft, saved: SavedClusters, table: pd.DataFrame, mark: Mark, cluster: int
) -> None:
    rows = table["row"].to_numpy()
    draft.put(rows[draft.get("cluster")[rows] != cluster], home=NONE, anchor=0, pin=NONE)
    draft.put(rows, cluster=cluster, due=0)
    home = table[table["home"] == mark.cluster]
    draft.put(home["row"].to_numpy(), home=cluster, anchor=home["anchor"].to_numpy())
    copy_pins(draft, rows, table["pin"].to_numpy(), saved.pins, {mark.cluster: cluster})
    for field in ("quorum", "description", "theme"):
        if value := getattr(mark, field):
            draft.mark(cluster, **{field: value})
    if mark.name:
        give_name(draft, cluster, mark.name)
    if mark.locked and cluster not in draft.now.locked:
        draft.mark(cluster, locked=True, locked_by=mark.locked_by, locked_at=mark.locked_at)
