"""Estimate how often a clustering is right about a pair, from a small random sample of pairs.

With many clusters nearly every uniform pair is plainly different, and any clustering would score
near 100%. So half of the sample is a random row with a random row of its own cluster, which finds
mixed clusters, and half is a random row with a random row of its runner-up cluster, which finds
needless splits. A clustering unrelated to the truth scores 50%, whatever the number of clusters.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.stats import beta

from pairloom.errors import InputError
from pairloom.insight.centres import members_by_cluster

TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    """A share of pairs placed rightly, with its 95% interval."""

    right: int
    wrong: int
    unsure: int

    @property
    def total(self) -> int:
        return self.right + self.wrong + self.unsure

    @property
    def share(self) -> float | None:
        """The share right among the pairs the expert could judge, if there were any."""
        judged = self.right + self.wrong
        return self.right / judged if judged else None

    # Clopper-Pearson limits. The pairs left at "not sure" tend to be the hard ones, so dropping
    # them would flatter the clusters: they count as wrong at the low end and right at the high end.
    @property
    def low(self) -> float:
        if not self.right:
            return 0.0
        return float(beta.ppf(TAIL, self.right, self.wrong + self.unsure + 1))

    @property
    def high(self) -> float:
        if not self.wrong:
            return 1.0
        return float(beta.ppf(1 - TAIL, self.right + self.unsure + 1, self.wrong))


def estimate_accuracy(judged: Iterable[tuple[bool, bool | None]]) -> Estimate:
    """Score pairs given as (placed together, answered same); None is "not sure"."""
    verdicts = [None if same is None else same == together for together, same in judged]
    return Estimate(verdicts.count(True), verdicts.count(False), verdicts.count(None))


def sample_pairs(
    labels: np.ndarray, runner_up: np.ndarray, size: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw (size, 2) rows with replacement, in an order that hides which pairs share a cluster."""
    members = members_by_cluster(labels)
    clustered = np.flatnonzero(labels >= 0)
    if len(clustered) < 2:
        raise InputError("A check needs at least two rows that are not set aside.")
    sizes = np.bincount(labels[clustered])
    accompanied = clustered[sizes[labels[clustered]] > 1]

    n_together = size if len(members) == 1 else size // 2 if len(accompanied) else 0
    pairs = []
    for row in rng.choice(accompanied, n_together):
        mates = members[labels[row]]
        pairs.append((row, rng.choice(mates[mates != row])))
    if n_together < size:
        rows = rng.choice(clustered, size - n_together)
        rivals = [
            rival if rival >= 0 else rng.choice([each for each in members if each != own])
            for own, rival in zip(labels[rows], runner_up[rows], strict=True)
        ]
        pairs += [
            (row, rng.choice(members[rival])) for row, rival in zip(rows, rivals, strict=True)
        ]
    return rng.permutation(np.array(pairs))
