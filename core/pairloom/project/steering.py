"""Making a gesture come out as named: try its pairs, then adjust them before they are saved."""

from collections.abc import Sequence

import numpy as np

from pairloom.cluster.estimator import MAX_CLUSTERS
from pairloom.project.changes import Change, Link, Setting
from pairloom.project.numbering import overlap
from pairloom.project.snapshot import ASIDE, Snapshot

CORE_LINKS = 4  # pairs that stand for a whole cluster in a merge or a split
GROUP_LINKS = 1000  # a larger selection is linked through a sample
ROUNDS, STRAY_SHARE, OUTSIDER_SHARE = 8, 0.02, 0.1
TOUCHED_SHARE, UPSET_SHARE = 0.1, 0.25


def star(
    snapshot: Snapshot, hub: int, rows: Sequence[int] | np.ndarray, source: str, same: bool = True
) -> list[Change]:
    centre, others = snapshot.ids[hub], snapshot.ids[np.asarray(rows, dtype=int)]
    return [Link(centre, other, same, source=source) for other in others if other != centre]


def recount(snapshot: Snapshot, step: int) -> list[Change]:
    count = min(max(len(snapshot.sizes) + step, 1), MAX_CLUSTERS)
    return [Setting("n_clusters", count)] if step else []


def covered(snapshot: Snapshot, rows: np.ndarray, share: float) -> list[int]:
    """Return the clusters of which `rows` hold at least this share."""
    clusters, counts = np.unique(snapshot.labels[rows], return_counts=True)
    return [
        cluster
        for cluster, count in zip(clusters.tolist(), counts, strict=True)
        if cluster != ASIDE and count >= share * snapshot.sizes[cluster]
    ]


def calmest(snapshot: Snapshot, changes: list[Change], rows: np.ndarray, step: int) -> list[Change]:
    """Change the number of clusters by `step`, or by one less if a spare cluster would do harm.

    A cluster that a gesture frees is otherwise spent on cutting up one that it never touched.
    """
    untouched = ~np.isin(snapshot.labels, covered(snapshot, rows, TOUCHED_SHARE))
    untouched[rows] = False

    def upset(trial: list[Change]) -> np.ndarray:
        """Return the rows that each untouched cluster loses to others."""
        shared = overlap(snapshot.labels[untouched], snapshot.after(trial).labels[untouched])
        return shared.sum(axis=1) - shared.max(axis=1, initial=0)

    planned, fewer = ([*changes, *recount(snapshot, by)] for by in (step, step - 1))
    lost = upset(planned)
    broken = any(count > UPSET_SHARE * snapshot.sizes.get(c, 0) for c, count in enumerate(lost))
    return fewer if broken and upset(fewer).sum() < lost.sum() / 2 else planned


def gather(
    snapshot: Snapshot,
    changes: list[Change],
    wanted: dict[int, np.ndarray],
    source: str,
    stray_share: float = STRAY_SHARE,
) -> list[Change]:
    """Add pairs until the cluster of each hub is very nearly the rows wanted with it.

    Only the surest strays are linked: the expert has said nothing about borderline rows.
    """
    for _ in range(ROUNDS):
        trial, more = snapshot.after(changes), []
        for hub, rows in wanted.items():
            joined = trial.members(trial.labels[hub])
            outsiders = joined[~np.isin(snapshot.labels[joined], snapshot.labels[rows])]
            outsiders = outsiders[
                trial.pair_set.group_of(outsiders) != trial.pair_set.group_of(hub)
            ]
            if len(outsiders) > OUTSIDER_SHARE * len(rows):
                more += star(snapshot, hub, snapshot.core_rows(outsiders, 2), source, same=False)
            strays = rows[trial.labels[rows] != trial.labels[hub]]
            strays = strays[trial.pair_set.group_of(strays) < 0]
            if len(strays) > stray_share * len(rows):
                more += star(snapshot, hub, snapshot.core_rows(strays, CORE_LINKS), source)
        if not more:
            break
        changes = changes + more
    return changes


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[:: max(-(-len(rows) // most), 1)]


def completed(
    snapshot: Snapshot, changes: list[Change], wanted: dict[int, np.ndarray], source: str
) -> list[Change]:
    """Link the rows of a large selection that did not follow its sample to their hub."""
    for _ in range(ROUNDS if max(map(len, wanted.values())) > GROUP_LINKS else 0):
        trial, more = snapshot.after(changes), []
        for hub, rows in wanted.items():
            strays = rows[trial.labels[rows] != trial.labels[hub]]
            free = strays[trial.pair_set.implied([(hub, row) for row in strays]) == 0]
            more += star(snapshot, hub, thinned(free, GROUP_LINKS), source)
        if not more:
            break
        changes = changes + more
    return changes
