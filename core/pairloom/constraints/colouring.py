"""Whether the cannot-links fit into K clusters at all: exact graph colouring."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count

import numpy as np

from pairloom.constraints.pairs import components

SEARCH_WORK = 300_000  # nodes looked at before the search gives up; colouring is NP-hard


class Undecided(Exception):
    """The search neither found a colouring nor ruled one out."""


def neighbour_lists(size: int, apart: np.ndarray) -> list[list[int]]:
    neighbours: list[list[int]] = [[] for _ in range(size)]
    for a, b in apart.tolist():
        neighbours[a].append(b)
        neighbours[b].append(a)
    return neighbours


def cannot_fit(size: int, apart: np.ndarray, n_colours: int) -> bool:
    """Tell whether the cannot-links are proved not to fit into this many clusters."""
    neighbours = neighbour_lists(size, apart)
    try:
        too_few = large_clique(neighbours) > n_colours
        return too_few or colour(neighbours, [list(range(n_colours))] * size) is None
    except Undecided:
        return False


def large_clique(neighbours: list[list[int]]) -> int:
    """Return the size of a greedily grown clique: a lower bound on the colours needed."""
    busiest = sorted(range(len(neighbours)), key=lambda node: -len(neighbours[node]))
    best = 1
    for start in busiest[:8]:
        size, candidates = 1, set(neighbours[start])
        for node in busiest:
            if node in candidates:
                size += 1
                candidates.intersection_update(neighbours[node])
        best = max(best, size)
    return best


def colour(neighbours: list[list[int]], wishes: list[list[int]]) -> list[int] | None:
    """Return a proper colouring, or None if there is none.

    `wishes` lists all the colours for each node, in the order to try them.
    """
    easy = _peel(neighbours, len(wishes[0]))
    core = set(range(len(neighbours))).difference(easy)
    edges = [(a, b) for a in core for b in neighbours[a] if b in core]
    component = components(len(neighbours), np.array(edges, dtype=int).reshape(-1, 2))
    labels = [-1] * len(neighbours)
    parts, steps = defaultdict(list), count()
    for node in sorted(core):
        parts[component[node]].append(node)
    if not all(_search(part, neighbours, wishes, labels, steps) for part in parts.values()):
        return None
    for node in reversed(easy):
        taken = {labels[other] for other in neighbours[node]}
        labels[node] = next(label for label in wishes[node] if label not in taken)
    return labels


def _peel(neighbours: list[list[int]], n_colours: int) -> list[int]:
    """Return the nodes that, coloured last and in reverse order, always have a colour left."""
    degree = [len(near) for near in neighbours]
    easy = [node for node, count in enumerate(degree) if count < n_colours]
    for node in easy:
        for other in neighbours[node]:
            degree[other] -= 1
            if degree[other] == n_colours - 1:
                easy.append(other)
    return easy


def _search(
    nodes: list[int],
    neighbours: list[list[int]],
    wishes: list[list[int]],
    labels: list[int],
    steps: Iterator[int],
) -> bool:
    """Colour `nodes` in `labels` by backtracking, the most hemmed-in node first."""
    seen: dict[int, Counter[int]] = {node: Counter() for node in nodes}
    trail: list[tuple[int, list[int]]] = []

    def paint(node: int, label: int) -> None:
        old, labels[node] = labels[node], label
        for other in neighbours[node]:
            if (around := seen.get(other)) is not None:
                if old >= 0 and not (around[old] - 1):
                    del around[old]
                elif old >= 0:
                    around[old] -= 1
                if label >= 0:
                    around[label] += 1

    while len(trail) < len(nodes):
        if next(steps) * len(nodes) > SEARCH_WORK:
            raise Undecided
        node = max(
            (node for node in nodes if labels[node] < 0),
            key=lambda node: (len(seen[node]), len(neighbours[node])),
        )
        used = {labels[earlier] for earlier, _ in trail}
        # Unused colours are interchangeable, so trying one of them is enough.
        fresh = next((label for label in wishes[node] if label not in used), None)
        allowed = (used - seen[node].keys()) | {fresh}
        trail.append((node, [label for label in reversed(wishes[node]) if label in allowed]))
        while not trail[-1][1]:
            paint(trail.pop()[0], -1)
            if not trail:
                return False
        paint(trail[-1][0], trail[-1][1].pop())
    return True
