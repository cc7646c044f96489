"""The pairs that follow from a person's labels, moves, large groups and locks."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from pairloom.project.changes import Pin
from pairloom.project.clustering import Clustering
from pairloom.project.pairs import Pair

SOURCES = ("label", "move", "group", "apart", "sign-off")


def asserted_pairs(now: Clustering) -> list[Pair]:
    """Return the stored pairs in force, then the fewest that say what was done by hand.

    Rows are joined by the cluster that they were put in, so a later merge adds no pair.
    """
    ids, labels, pins, pairs = now.ids.to_numpy(), now.labels, now.partition.pins, list(now.pairs)

    def add(a: int, b: int, same: bool, by: Pin) -> None:
        if a != b and not now.stored_pair(ids[a], ids[b], same):
            about = by.author, by.source, "", by.created_at
            pairs.append(Pair(ids[a], ids[b], same, True, *about, row_a=a, row_b=b))

    rows, codes = np.flatnonzero(now.pinned), now.column("pin")
    placed = [(pins[code], row) for row, code in zip(rows.tolist(), codes[rows], strict=True)]
    hubs: dict[int, dict[int, tuple[int, Pin]]] = defaultdict(dict)
    for pin, row in sorted(placed, key=lambda each: (each[0].source != "label", each[0].code)):
        add(hubs[labels[row]].setdefault(pin.cluster, (row, pin))[0], row, True, pin)

    distinct = [hub for each in hubs.values() for hub in each.values() if hub[1].source == "label"]
    for cluster in now.locked:
        mark, members = now.partition.mark(cluster), now.members(cluster)
        lock = Pin(-1, cluster, "sign-off", mark.locked_by, mark.locked_at)
        hub, *others = [row for row, _ in hubs[cluster].values()] + [
            row for row in members.tolist() if not now.pinned[row]
        ]
        for row in others:
            add(hub, row, True, lock)
        if not any(row == hub for row, _ in distinct):
            distinct.append((hub, lock))
    for (a, _), (b, by) in combinations(distinct, 2):
        if labels[a] != labels[b]:
            add(a, b, False, by)
    return pairs
