"""Themes: the groups that people have put clusters in, and suggestions for the other clusters."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage

from pairloom.insight.centres import Centres
from pairloom.insight.suggested_names import name_groups, suggested_names
from pairloom.project import Clustering, Snapshot

LONGEST_BORROWED = 60


@dataclass(frozen=True)
class Theme:
    name: str
    clusters: list[int]
    """The largest first."""
    size: int
    suggested: bool = False


def given_themes(now: Clustering) -> list[Theme]:
    """Return the themes that people have made, the largest first."""
    themes = [
        _theme(now, name, [cluster for cluster, its in now.themes.items() if its == name])
        for name in dict.fromkeys(now.themes.values())
    ]
    return sorted(themes, key=lambda theme: -theme.size)


def usual_count(now: Clustering) -> int:
    """Return a number of themes that is about as easy to scan as the clusters in each."""
    return max(round(len(now.sizes) ** 0.5), 2)


def suggest_themes(snapshot: Snapshot, total: int) -> list[Theme]:
    """Group the clusters that have no theme, so that there are `total` themes if there can be."""
    free = [cluster for cluster in snapshot.sizes if cluster not in snapshot.themes]
    given = given_themes(snapshot)
    if (wanted := min(total - len(given), len(free))) < 1:
        return []
    groups = np.zeros(len(free), int)
    if wanted > 1:
        # Not the learned metric: it puts most clusters equally far apart, so one theme takes all.
        centres = Centres(snapshot.embedding, snapshot.labels)
        tree = linkage(centres.positions[np.isin(centres.clusters, free)], "ward")
        groups = cut_tree(tree, wanted).ravel()
    # The clusters in given themes are one more group, for the names to stand out from.
    group_of = np.full(max(snapshot.sizes) + 2, wanted)
    group_of[free], group_of[-1] = groups, -1
    taken = {theme.name for theme in given}
    names = name_groups(snapshot.source, group_of[snapshot.labels], range(wanted), taken)
    themes = []
    for group in range(wanted):
        theme = _theme(snapshot, "", np.compress(groups == group, free).tolist())
        first, alone = theme.clusters[0], len(theme.clusters) == 1
        own = snapshot.names.get(first) if alone else None
        largest = suggested_names(snapshot).get(first) or snapshot.name_of(first)
        choices = [
            own,
            names.get(group),
            f"{largest[:LONGEST_BORROWED]}{' and others' * (not alone)}",
        ]
        name = next(
            (each for each in choices if each and each not in taken), f"Cluster {first + 1}"
        )
        taken.add(name)
        themes.append(replace(theme, name=name, suggested=True))
    return sorted(themes, key=lambda theme: -theme.size)


def _theme(now: Clustering, name: str, clusters: list[int]) -> Theme:
    ordered = sorted(clusters, key=lambda cluster: -now.sizes[cluster])
    return Theme(name, ordered, sum(now.sizes[cluster] for cluster in clusters))
