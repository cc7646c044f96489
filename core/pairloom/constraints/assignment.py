"""Give each group of must-linked rows a cluster, so that every cannot-link holds cheaply."""

from collections import deque

import numpy as np

from pairloom.constraints.colouring import Undecided, colour, large_clique
from pairloom.constraints.pairs import components

QUICK_STEPS, PATIENT_STEPS = 2, 60  # repair steps allowed per cannot-link


def assign_groups(cost: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """Return a cluster for each group such that the groups in `apart` differ.

    `cost` is (groups, K). Labels of K and above appear only where no assignment to K clusters
    exists, or where neither the repair nor the bounded exhaustive search finds one.
    """
    labels = cost.argmin(axis=1)
    broken = labels[apart[:, 0]] == labels[apart[:, 1]]
    if not broken.any():
        return labels
    regret = cost.astype(float) - cost.min(axis=1, keepdims=True)
    regret /= regret.mean() or 1.0
    component = components(len(cost), apart)
    for part in np.unique(component[apart[broken, 0]]):
        groups = np.flatnonzero(component == part)
        neighbours: list[list[int]] = [[] for _ in groups]
        for a, b in np.searchsorted(groups, apart[component[apart[:, 0]] == part]).tolist():
            neighbours[a].append(b)
            neighbours[b].append(a)
        labels[groups] = _assign_connected(regret[groups], neighbours)
    return labels


def _assign_connected(cost: np.ndarray, neighbours: list[list[int]]) -> list[int]:
    spare_cost = cost.max() + 1
    while True:
        labels = _repair(cost, neighbours, QUICK_STEPS)
        needed = large_clique(neighbours) if labels is None else 0
        if labels is None and needed <= cost.shape[1]:
            labels = _persist(cost, neighbours)
        if labels is not None:
            return _polish(cost, neighbours, labels)
        extra = max(needed - cost.shape[1], 1)
        cost = np.pad(cost, [(0, 0), (0, extra)], constant_values=spare_cost)


def _persist(cost: np.ndarray, neighbours: list[list[int]]) -> list[int] | None:
    """Settle whether any assignment exists, then prefer the repair's, which is cheaper."""
    try:
        found = colour(neighbours, cost.argsort(axis=1, kind="stable").tolist())
    except Undecided:
        return _repair(cost, neighbours, PATIENT_STEPS)
    return found and (_repair(cost, neighbours, PATIENT_STEPS) or found)


def _repair(cost: np.ndarray, neighbours: list[list[int]], steps: int) -> list[int] | None:
    """Raise the price of each broken cannot-link until one of its ends prefers to move."""
    labels: list[int] = cost.argmin(axis=1).tolist()
    price = cost.copy()
    fines: list[dict[int, float]] = [{} for _ in neighbours]
    queue = deque(
        (a, b)
        for a, near in enumerate(neighbours)
        for b in near
        if a < b and labels[a] == labels[b]
    )
    budget = steps * (sum(map(len, neighbours)) // 2 + 20)

    def cheapest_move(group: int) -> tuple[float, int, int]:
        loss = price[group] - price[group, labels[group]]
        loss[labels[group]] = np.inf
        return loss.min(), group, int(loss.argmin())

    while queue:
        a, b = queue.popleft()
        if labels[a] != labels[b]:
            continue
        if budget == 0 or cost.shape[1] == 1:
            return None
        budget -= 1
        loss, mover, target = min(cheapest_move(a), cheapest_move(b))
        fine = fines[a].get(b, 0.0)
        rise = max(loss, 0.0) + 0.05 + 0.1 * min(fine, 100.0)
        fines[a][b] = fines[b][a] = fine + rise
        price[a, labels[a]] += rise
        price[b, labels[a]] += rise
        for other, fine in fines[mover].items():
            price[other, labels[mover]] -= fine
            price[other, target] += fine
        labels[mover] = target
        queue.extend((mover, other) for other in neighbours[mover] if labels[other] == target)
    return labels


def _polish(cost: np.ndarray, neighbours: list[list[int]], labels: list[int]) -> list[int]:
    """Move groups to cheaper clusters that are open to them, until none can."""
    displaced = np.flatnonzero(cost[np.arange(len(labels)), labels] > 0)
    wishes = cost[displaced].argsort(axis=1, kind="stable").tolist()
    improved = True
    while improved:
        improved = False
        for group, order in zip(displaced.tolist(), wishes, strict=True):
            taken = {labels[other] for other in neighbours[group]}
            best = next(label for label in order if label not in taken)
            if cost[group, best] < cost[group, labels[group]]:
                labels[group], improved = best, True
    return labels
