"""One run: cells are grouped into pieces once, and the pieces merged afresh under the answers."""

from dataclasses import dataclass

import numpy as np

from pairloom.cluster.kernels import gather, join, settle
from pairloom.graph.cells import Cells

RUNS_PER_VIEW = 16
# The runs of a view spread evenly over each of these ranges, independently.
BALANCE = (1.3, 2.7)  # 1 is average linkage; more favours clusters of even size
STRENGTH = (0.8, 8.0)  # of one answer, in logs of link weight
DISTANCE = (0.03, 0.7)  # the weight of plain closeness beside the graph
DETAIL = (0.3, 15.0)  # pieces beyond the K clusters, in units of K + 6
AIM = (-1.0, 1.0)  # cubed: the log of a run's own aim over the suggested number of clusters

# Classes can be very uneven, so a fifth of the runs make 0.3 K to K clusters, with less balance.
FEWER_SHARE, FEWEST, FEWER_BALANCE = 0.2, 0.3, 0.3
JITTER, PIECE_JITTER = 0.3, 0.4
CELL_STRENGTH, CELL_DISTANCE, SETTLE_SWEEPS = 0.5, 0.05, 3
CUT_WEIGHT, CUT_FLOOR, EVENNESS = 20.0, 0.1, 0.15
AIM_WEIGHT, AUTO_EVENNESS, AUTO_FLOOR, AUTO_PATIENCE = 3.0, 0.8, 0.02, 60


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


def draw_runs(
    cells: Cells, n_clusters: int | None, nominal: int, rng: np.random.Generator
) -> list[Run]:
    """Fix all that is random. The draws do not depend on `n_clusters`, so K + 1 is like K."""

    def evenly(low: float, high: float) -> np.ndarray:
        return low + (high - low) * (rng.permutation(RUNS_PER_VIEW) + 0.5) / RUNS_PER_VIEW

    def jittered(links: np.ndarray, amount: float) -> np.ndarray:
        noise = rng.standard_normal(cells.links.shape, np.float32)[: len(links), : len(links)]
        return links * np.exp(amount * (noise + noise.T))

    sizes, silence = np.bincount(cells.home).astype(float), np.zeros_like(cells.links)
    linear = [evenly(*bounds) for bounds in ((0, 1 / FEWER_SHARE), AIM, BALANCE)]
    logarithmic = [np.exp(evenly(*np.log(bounds))) for bounds in (STRENGTH, DISTANCE, DETAIL)]
    runs = []
    for fullness, aim, balance, strength, distance, detail in zip(
        *linear, *logarithmic, strict=True
    ):
        links = cells.links + np.float32(distance) * cells.closeness
        n_pieces = min(nominal + int((nominal + 6) * detail), max(200, 2 * nominal))
        piece = join(jittered(links, JITTER), silence, sizes, n_pieces, balance=2.0)[0]
        piece = settle(links, silence, 0.0, sizes, piece, sweeps=8)[0]
        count = n_clusters
        if fullness < 1:
            balance = 1 + FEWER_BALANCE * (balance - 1)
            count = count and min(count, max(2, int(count * (FEWEST + (1 - FEWEST) * fullness))))
        piece_links = jittered(gather(links, piece, 1.0), PIECE_JITTER)
        runs.append(Run(piece, piece_links, count, balance, strength, np.exp(aim**3)))
    return runs


def solve_runs(
    cells: Cells, runs: list[Run], evidence: np.ndarray, live: np.ndarray, n_answers: int = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the (cells, runs) labels, each run's cost in nats, and its clusters' shares of rows.

    Only the `live` nodes count.
    """
    full, sizes = np.bincount(cells.home), np.bincount(cells.home, live) + 1e-3
    left = (sizes / full).astype(np.float32)
    links = (cells.links + np.float32(CELL_DISTANCE) * cells.closeness) * np.outer(left, left)
    whole = live.all()
    labels, cuts = np.empty((len(cells), len(runs)), np.int16), np.empty(len(runs))
    shares = np.zeros((len(runs), len(cells)))
    for number, run in enumerate(runs):
        piece_sizes, piece_links = np.bincount(run.piece, sizes), run.links
        if not whole:
            # A piece that is set aside keeps more of its links than of its size, so merges first.
            left = np.sqrt(piece_sizes / np.bincount(run.piece, full))
            piece_links = piece_links * np.outer(left, left)
        pieces = (piece_links, gather(evidence, run.piece, run.strength), piece_sizes)
        count = run.count or _own_count(run, n_answers, *pieces)
        merged = join(*pieces, count, run.balance)[0][run.piece]
        found = settle(links, evidence, CELL_STRENGTH * run.strength, sizes, merged, SETTLE_SWEEPS)
        labels[:, number], cuts[number] = found
        shares[number] = np.bincount(found[0], sizes, len(cells))
    shares /= sizes.sum()
    crowding = np.square(shares).sum(axis=1)
    # The cut as a share of a random labelling's, with a mild preference for even sizes.
    cost = np.log(cuts / (1.000001 - crowding) + CUT_FLOOR) + EVENNESS * np.log(crowding)
    return labels, CUT_WEIGHT * cost, shares


def _own_count(
    run: Run, n_answers: int, links: np.ndarray, evidence: np.ndarray, sizes: np.ndarray
) -> int:
    """Merge all the way, and return the number of clusters at which to stop.

    That is the run's aim at first. As answers arrive, those broken and the cut decide instead.
    """
    if len(sizes) < 3:
        return len(sizes)
    steps = join(links, evidence, sizes / sizes.sum(), 1, run.balance)[1]
    cut, broken, apart = steps[::-1].cumsum(axis=0).T
    counts = np.arange(2, len(sizes) + 1)
    crowding = np.maximum(1 - 2 * apart, 1e-6)
    relative = np.clip(2 * cut / (1.000001 - crowding), 0, 0.99)
    # The odds soar as the cut nears chance, so noisy data is not cut to shreds.
    odds = (relative + AUTO_FLOOR) / (1 - relative) ** 2
    cost = CUT_WEIGHT * (np.log(odds) + AUTO_EVENNESS * np.log(crowding))
    cost *= n_answers / (n_answers + AUTO_PATIENCE)
    return int(counts[(cost + broken + AIM_WEIGHT * np.abs(np.log(counts / run.aim))).argmin()])
