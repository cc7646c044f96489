"""A bounded local search for clusters that keep the cannot-links."""

import numpy as np
from numba import njit

WORK_PER_LINK, MOST_WORK = 20_000, 60_000_000  # in prices looked at or changed


def repair(cost: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """Raise the price of each broken cannot-link until one of its ends prefers to move.

    Return a cluster for each group. Some links may still be broken when the work runs out.
    """
    ends = np.ascontiguousarray(apart, np.int64)
    # Sorted as one number each, which is several times quicker than a stable argsort.
    by_group = np.sort(ends.ravel() * ends.size + np.arange(ends.size)) % ends.size
    starts = np.append(0, np.bincount(ends.ravel(), minlength=len(cost)).cumsum())
    labels, price = cost.argmin(axis=1), np.array(cost, float, order="C")
    queued = labels[ends[:, 0]] == labels[ends[:, 1]]
    queue = np.pad(np.flatnonzero(queued), (0, int((~queued).sum())))
    budget = min(WORK_PER_LINK * len(ends), MOST_WORK) * (cost.shape[1] > 1)
    fines, links = np.zeros(len(ends)), by_group // 2
    _repair(price, labels, ends, links, starts, fines, queue, queued, int(queued.sum()), budget)
    return labels


@njit(cache=True, nogil=True)
def _repair(
    price: np.ndarray,
    labels: np.ndarray,
    ends: np.ndarray,
    links: np.ndarray,
    starts: np.ndarray,
    fines: np.ndarray,
    queue: np.ndarray,
    queued: np.ndarray,
    tail: int,
    budget: int,
) -> None:
    head = 0
    while head < tail and budget > 0:
        link = queue[head % len(queue)]
        head, queued[link] = head + 1, False
        a, b = ends[link, 0], ends[link, 1]
        old = labels[a]
        if labels[b] != old:
            continue
        loss, mover, new = np.inf, a, old
        for side in range(2):
            group = ends[link, side]
            for k in range(price.shape[1]):
                if k != old and price[group, k] - price[group, old] < loss:
                    loss, mover, new = price[group, k] - price[group, old], group, k
        rise = max(loss, 0.0) + 0.05 + 0.1 * min(fines[link], 100.0)
        fines[link] += rise
        price[a, old] += rise
        price[b, old] += rise
        labels[mover] = new
        for place in range(starts[mover], starts[mover + 1]):
            link = links[place]
            other = ends[link, 0] + ends[link, 1] - mover
            price[other, old] -= fines[link]
            price[other, new] += fines[link]
            if labels[other] == new and not queued[link]:
                queue[tail % len(queue)] = link
                tail, queued[link] = tail + 1, True
        budget -= 2 * price.shape[1] + starts[mover + 1] - starts[mover]
