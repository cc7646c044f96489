"""One run: cells are grouped into pieces once, and the pieces merged afresh under the answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pairloom.cluster.kernels import gather, join, settle
from pairloom.graph.cells import Cells
from pairloom.numeric.threads import in_threads

# The runs of a view spread evenly over each of these ranges, independently.
BALANCE = (1.3, 2.7)  # 1 is average linkage; more favours clusters of even size
STRENGTH = (0.8, 8.0)  # of one answer, in logs of link weight
DISTANCE = (0.03, 0.7)  # the weight of plain closeness beside the graph
DETAIL = (0.3, 15.0)  # pieces beyond the K clusters, in units of K + 6

# Classes can be very uneven, so some runs make far fewer than K clusters, with less balance.
FEWER_SHARE, FEWEST = 0.27, 0.15
JITTER = 0.35
CELL_STRENGTH, CELL_DISTANCE, SETTLE_SWEEPS = 0.6, 0.05, 3
CUT_WEIGHT, CUT_FLOOR, EVENNESS = 20.0, 0.1, 0.15
AUTO_NOMINAL = 12  # with "auto", the pieces are at least fine enough for this many clusters
AIM_WEIGHT = 1.5


@dataclass(frozen=True, eq=False)
class Run:
    """Answers act on whole pieces, which is why one pair moves a region."""

    piece: np.ndarray
    """The piece of each cell."""
    links: np.ndarray
    """Between pieces, with this run's fixed noise."""
    count: int | None
    """How many clusters to make; None to choose."""
    balance: float
    strength: float
    aim: float
    """The number of clusters it would choose if there were no answers."""


def spread_over(bounds: Any, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return evenly spaced values, shuffled."""
    return bounds[0] + (bounds[1] - bounds[0]) * (rng.permutation(count) + 0.5) / count


def jittered(links: np.ndarray, amount: float, rng: np.random.Generator) -> np.ndarray:
    noise = rng.standard_normal(links.shape, np.float32)
    return links * np.exp(amount * (noise + noise.T))


def thinned(links: np.ndarray, left: np.ndarray) -> np.ndarray:
    """Weaken the links of parts that are partly set aside. A part that is gone merges first."""
    kept, gone = np.sqrt(left), left < 0.01
    return links * np.outer(kept, kept) + links.mean() * (gone[:, None] | gone)


def draw_runs(
    cells: Cells, mass: np.ndarray, aims: np.ndarray, fixed: bool, rng: np.random.Generator
) -> list[Run]:
    """Fix all that is random, for a run with each of `aims` as its number of clusters."""
    sizes, silence, n = np.bincount(cells.home, mass), np.zeros_like(cells.links), len(aims)
    linear = [spread_over(bounds, n, rng) for bounds in ((0, 1 / FEWER_SHARE), (-1, 1), BALANCE)]
    logarithmic = [np.exp(spread_over(np.log(b), n, rng)) for b in (STRENGTH, DISTANCE, DETAIL)]

    def draw(settings: tuple) -> Run:
        aim, own, fullness, whim, balance, strength, distance, detail = settings
        links = cells.links + np.float32(distance) * cells.closeness
        nominal = aim if fixed else max(aim, AUTO_NOMINAL)
        n_pieces = min(nominal + int((nominal + 6) * detail), max(200, 3 * nominal // 2))
        piece = join(jittered(links, JITTER, own), silence, sizes, n_pieces, balance=2.0)[0]
        piece = settle(links, silence, 0.0, sizes, piece, sweeps=8)[0]
        count = aim if fixed else None
        if fullness < 1:
            balance = 1 + FEWEST * (balance - 1)
            count = count and min(count, max(2, int(count * (FEWEST + (1 - FEWEST) * fullness))))
        piece_links = jittered(gather(links, piece, 1.0), JITTER, own)
        return Run(piece, piece_links, count, balance, strength, aim * np.exp(whim**3))

    return in_threads(draw, zip(aims.tolist(), rng.spawn(n), *linear, *logarithmic, strict=True))


def solve_runs(
    cells: Cells,
    runs: list[Run],
    folds: np.ndarray,
    mass: np.ndarray,
    live: np.ndarray,
    picked: float = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (cells, runs) labels and each run's cost in nats. Only the `live` nodes count.

    The runs take turns with the (folds, cells, cells) evidence. For `picked`, see `Ensemble.solve`.
    """
    full, sizes = np.bincount(cells.home, mass), np.bincount(cells.home, mass * live) + 1e-3
    left = (sizes / full).astype(np.float32)
    links = (cells.links + np.float32(CELL_DISTANCE) * cells.closeness) * np.outer(left, left)
    labels, whole = np.empty((len(cells), len(runs)), np.int16), live.all()
    cuts, crowding = np.empty((2, len(runs)))
    for number, run in enumerate(runs):
        evidence, piece_sizes = folds[number % len(folds)], np.bincount(run.piece, sizes)
        own = run.links if whole else thinned(run.links, piece_sizes / np.bincount(run.piece, full))
        pieces = (own, gather(evidence, run.piece, run.strength), piece_sizes)
        count = run.count or _own_count(run, *pieces, picked)
        merged = join(*pieces, count, run.balance)[0][run.piece]
        found = settle(links, evidence, CELL_STRENGTH * run.strength, sizes, merged, SETTLE_SWEEPS)
        labels[:, number], cuts[number] = found
        crowding[number] = np.square(np.bincount(found[0], sizes)).sum()
    crowding /= sizes.sum() ** 2
    # The cut as a share of a random labelling's, with a mild preference for even sizes.
    cost = np.log(cuts / (1.000001 - crowding) + CUT_FLOOR) + EVENNESS * np.log(crowding)
    return labels, CUT_WEIGHT * cost


def _own_count(
    run: Run, links: np.ndarray, evidence: np.ndarray, sizes: np.ndarray, picked: float
) -> int:
    """Merge all the way, and return where to stop: at the run's aim, unless that breaks answers."""
    if len(sizes) < 3:
        return len(sizes)
    broken = join(links, evidence, sizes, 1, run.balance)[1][::-1].cumsum()
    counts = np.arange(2, len(sizes) + 1)
    fewer = np.log(run.aim / counts)
    cost = broken + AIM_WEIGHT * np.abs(fewer) + picked * run.strength * fewer.clip(0)
    return int(counts[cost.argmin()])
