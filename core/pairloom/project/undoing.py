"""What an undo or a redo does to the partition."""

import numpy as np

from pairloom.errors import InputError
from pairloom.project.changes import ByHand, Edit, Mark
from pairloom.project.clustering import Clustering
from pairloom.project.draft import commonest
from pairloom.project.log import Log
from pairloom.project.partition import NONE, Partition


def around_later_edits(log: Log, now: Clustering, edit: Edit, undo: bool) -> Partition:
    """Take back, or make again, as much of an edit as others have not changed since."""
    size = int(now.source.serials.max()) + 1
    start, goal = (each.copy(size) for each in log.partitions_around(edit)[:: -1 if undo else 1])
    result = now.partition.copy(size)
    standing = {each.seq for each in log.standing()}
    later = set().union(*(log.touched[s] for s in log.touched if s > edit.seq and s in standing))
    _merge_rows(result.columns, start.columns, goal.columns, later)
    _merge_marks(result, start, goal)

    after = now.followed_by(-1, log.state_after(edit), result.copy())
    _check(now, after, start, later)
    moved = np.flatnonzero(after.labels != now.labels)
    broken = after.under(_unsettled(result)).sorted_pairs.rows_broken_by(after.labels)
    result.columns["due"][now.source.serials[np.intersect1d(moved, broken)]] = 1
    result.status["unsettled"] = edit.calls_engine or result.status["unsettled"]
    if ByHand() in edit.changes and start.status["added"] != goal.status["added"]:
        result.status["added"] += len(after.sizes) - len(now.sizes)
    return result


def _merge_rows(
    now: dict[str, np.ndarray],
    start: dict[str, np.ndarray],
    goal: dict[str, np.ndarray],
    later: set[int],
) -> None:
    untouched = (now["cluster"] == start["cluster"]) & (now["pin"] == start["pin"])
    moving = start["cluster"] != goal["cluster"]
    # A cluster that someone has since named or shaped goes on holding the rows that stay in it.
    reshaped = np.isin(now["cluster"], list(later)) & ~moving
    for column in now:
        cells = untouched & (start[column] != goal[column])
        if column in ("home", "anchor"):
            cells = (moving & untouched) | (start[column] != goal[column]) & ~reshaped
            cells &= untouched | (now[column] == start[column])
        now[column][cells] = goal[column][cells]
    # Rows that the engine has since added to a cluster go along when that cluster goes.
    for gone in set(np.setdiff1d(start["cluster"], goal["cluster"]).tolist()) - later - {NONE}:
        joiners = (now["cluster"] == gone) & (now["pin"] == NONE)
        now["cluster"][joiners] = commonest(goal["cluster"][start["cluster"] == gone])


def _merge_marks(result: Partition, start: Partition, goal: Partition) -> None:
    for cluster in {*start.marks, *goal.marks}:
        mark, was, wanted = (vars(each.mark(cluster)) for each in (result, start, goal))
        result.apply(
            [Mark(**{key: wanted[key] if mark[key] == was[key] else mark[key] for key in mark})]
        )


def _check(now: Clustering, after: Clustering, start: Partition, later: set[int]) -> None:
    changed = now.labels != after.labels
    for cluster in np.union1d(now.labels[changed], after.labels[changed]).tolist():
        name, mark = now.name_of(cluster), after.partition.mark(cluster)
        if mark.locked and cluster in now.locked and not start.mark(cluster).locked:
            raise InputError(f"That would change {name}, which has been signed off since.")
        if cluster in later and cluster in now.kept and cluster not in after.sizes:
            raise InputError(f"That would remove {name}, which someone has worked on since.")
    if len(set(after.names.values())) < len(after.names):
        raise InputError("That would bring back a name which another cluster has now.")


def _unsettled(partition: Partition) -> Partition:
    """Pairs that do not hold count as in force only while the engine is still to respond."""
    partition = partition.copy()
    partition.status["unsettled"] = True
    return partition
