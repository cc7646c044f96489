"""The compiled loops of a run. They use scalar code alone, which numba compiles quickest."""

import math

import numpy as np
from numba import njit

from pairloom.numeric.membership import group_sums

NEVER = -1e30


def gather(matrix: np.ndarray, piece: np.ndarray, factor: float) -> np.ndarray:
    """Return `factor` times the sums of a cell-by-cell matrix over each two pieces."""
    matrix, count = np.asarray(matrix, np.float32), piece.max() + 1
    return group_sums(group_sums(matrix, piece, count).T, piece, count) * np.float32(factor)


def join(
    links: np.ndarray, evidence: np.ndarray, sizes: np.ndarray, count: int, balance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Merge pieces, two at a time, until `count` clusters are left.

    Each step takes the highest `log(link) - balance * log(product of sizes) + evidence`. Return
    the labels and, the evidence that each step took in.
    """
    m = len(sizes)
    links, evidence, sizes = (np.array(a, np.float32, order="C") for a in (links, evidence, sizes))
    bulk = np.float32(balance) * np.log(sizes)
    scores = np.log(links + np.float32(1e-30)) + evidence - (bulk + bulk[:, None])
    np.fill_diagonal(scores, NEVER)
    labels, steps = np.arange(m), np.empty(max(m - count, 0))
    _join(
        links, evidence, sizes, bulk, float(balance), scores, scores.argmax(axis=1), labels, steps
    )
    return labels, steps


@njit(cache=True, nogil=True)
def _join(
    links: np.ndarray,
    evidence: np.ndarray,
    sizes: np.ndarray,
    bulk: np.ndarray,
    balance: float,
    scores: np.ndarray,
    partner: np.ndarray,
    labels: np.ndarray,
    steps: np.ndarray,
) -> None:
    for step in range(len(steps)):
        last = len(sizes) - step - 1
        a = 0
        for i in range(last + 1):
            if scores[i, partner[i]] > scores[a, partner[a]]:
                a = i
        b = partner[a]
        if a > b:
            a, b = b, a
        steps[step] = evidence[a, b]

        # Cluster b joins a, and the last cluster moves into its place.
        sizes[a] += sizes[b]
        bulk[a] = balance * math.log(sizes[a])
        for i in range(last + 1):
            links[a, i] = links[i, a] = links[a, i] + links[b, i]
            evidence[a, i] = evidence[i, a] = evidence[a, i] + evidence[b, i]
            score = math.log(links[a, i] + np.float32(1e-30)) + evidence[a, i]
            scores[a, i] = scores[i, a] = score - (bulk[a] + bulk[i])
        for i in range(last):
            links[b, i] = links[i, b] = links[last, i]
            evidence[b, i] = evidence[i, b] = evidence[last, i]
            scores[b, i] = scores[i, b] = scores[last, i]
        scores[a, a] = scores[b, b] = NEVER
        sizes[b], bulk[b], partner[b] = sizes[last], bulk[last], partner[last]
        for i in range(len(labels)):
            labels[i] = a if labels[i] == b else b if labels[i] == last else labels[i]

        for i in range(last):
            best = partner[i]
            if i == a or best == a or best == b:  # noqa: SIM109 (a tuple compiles slowly)
                best = 0
                for j in range(last):
                    if scores[i, j] > scores[i, best]:
                        best = j
            elif best == last:
                best = b
            partner[i] = a if scores[i, a] > scores[i, best] else best


def settle(
    links: np.ndarray,
    evidence: np.ndarray,
    weight: float,
    sizes: np.ndarray,
    labels: np.ndarray,
    sweeps: int,
) -> tuple[np.ndarray, float]:
    """Move each cell to the cluster of highest `log(link / size) + weight * evidence`.

    No cluster is emptied. Return the labels and the total of the links that they cut.
    """
    labels = labels.copy()
    totals = np.bincount(labels, sizes)
    linked, favoured = np.zeros((2, len(totals), len(labels)), np.float32)
    _settle(links, evidence, float(weight), sizes, labels, totals, linked, favoured, sweeps)
    return labels, max(float(linked.sum() - linked[labels, np.arange(len(labels))].sum()), 0.0)


@njit(cache=True, nogil=True)
def _settle(
    links: np.ndarray,
    evidence: np.ndarray,
    weight: float,
    sizes: np.ndarray,
    labels: np.ndarray,
    totals: np.ndarray,
    linked: np.ndarray,
    favoured: np.ndarray,
    sweeps: int,
) -> None:
    m = len(labels)
    for sweep in range(sweeps + 1):  # the first only adds the cells to their clusters' sums
        moved = False
        for i in range(m):
            old = new = labels[i]
            if sweep > 0:
                if totals[old] < sizes[i] + 0.5:
                    continue
                best = (linked[old, i] + 1e-30) / totals[old]
                for k in range(len(totals)):
                    lead = weight * (favoured[k, i] - favoured[old, i])
                    # exp(x) < 1 / (1 - x), which spares most clusters the exponential.
                    if linked[k, i] + 1e-30 > best * (1 - lead) * totals[k]:
                        score = (linked[k, i] + 1e-30) / totals[k] * math.exp(lead)
                        if score > best:
                            best, new = score, k
                if new == old:
                    continue
                labels[i] = new
                totals[old] -= sizes[i]
                totals[new] += sizes[i]
                for j in range(m):
                    linked[old, j] -= links[i, j]
                    favoured[old, j] -= evidence[i, j]
            moved = True
            for j in range(m):
                linked[new, j] += links[i, j]
                favoured[new, j] += evidence[i, j]
        if not moved:
            break
