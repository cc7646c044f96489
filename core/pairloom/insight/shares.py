"""The one meaning of a share of the rows, on every page and in every export."""

from pairloom.project.clustering import Clustering


def share_of_rows(clustering: Clustering, count: int) -> float:
    """Return `count` over the rows that are in a cluster, so that the clusters add up to 1.

    Rows that are set aside, or have nothing to compare, are no longer part of the job.
    """
    return count / max(sum(clustering.sizes.values()), 1)


def percent(share: float) -> str:
    """Say 0% only of nothing, and 100% only of everything."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
