"""An ensemble of clusterings of the cells, each with its own view, settings and fixed luck."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from pairloom.cluster.evidence import Answers
from pairloom.cluster.kernels import gather, join, settle
from pairloom.graph.cells import Cells
from pairloom.graph.weights import indicator

RUNS_PER_VIEW = 16
# Each run draws one value from each of these ranges.
BALANCE = (1.0, 2.4)  # 1 is average linkage; more favours clusters of even size
STRENGTH = (1.0, 4.0)  # of an answer, in logs of link weight
DISTANCE = (0.01, 0.3)  # the weight of plain closeness beside the graph
DETAIL = (0.3, 15.0)  # pieces beyond the K clusters, in units of K + 6
FEWER_SHARE, FEWEST = 0.2, 0.3  # this share of the runs uses 0.3 K to K clusters
JITTER = 0.3
JITTER2 = 0.3
SETTLE = 0.5
SWEEPS = 3
ROW_NOISE = 0.04
TEMPER, CUT_WEIGHT, FEWEST_EFFECTIVE = 0.4, 20.0, 7
CUT_FLOOR, EVENNESS = 0.1, 0.3
FEWER_COST = 1.5
OWN = 0.0
TINY = 0.0
LINK = 0
SIDE = 0
AUTO_NOMINAL = 12
AUTO_EVEN, AUTO_CUT = (0.2, 0.7), 20.0


@dataclass(frozen=True, eq=False)
class Run:
    """Cells grouped into pieces. Answers act on whole pieces, so one pair moves a region."""

    piece: np.ndarray
    links: np.ndarray
    count: int | None
    balance: float
    strength: float
    even: float


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The runs for one requested number of clusters; None leaves the number to each run."""

    n_clusters: int | None
    cells: list[Cells]
    runs: list[list[Run]]
    purity: np.ndarray
    """(nodes,) how wholly a node lies in one piece, on average."""
    typical: list[np.ndarray]
    """For each view, the purest node of each cell."""
    par: np.ndarray
    """(views,) the cost of a good run when there are no answers."""

    @classmethod
    def build(cls, cells: list[Cells], n_clusters: int | None, seed: int) -> Self:
        rng = np.random.default_rng(seed)
        runs = [_draw_runs(view, n_clusters, rng) for view in cells]
        purity, par = 0.0, []
        for view, drawn in zip(cells, runs, strict=True):
            nodes = np.arange(len(view.home))
            pieces = np.column_stack([run.piece for run in drawn])
            purity += view.together(pieces, np.column_stack([nodes, nodes])).mean(axis=1)
            costs = _solve(view, drawn, np.zeros_like(view.links), np.ones(len(nodes)))[1]
            par.append(OWN * costs + (1 - OWN) * np.median(costs))
        typical = [_best_of_each(view.home, purity) for view in cells]
        return cls(n_clusters, cells, runs, purity / len(cells), typical, np.array(par))

    def solve(self, answers: Answers, kept: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        """Return each view's (cells, runs) labels, and a weight for every run.

        A run weighs more if it explains the answers, and less if it tore the graph to do so.
        """
        labels, scores = [], []
        for cells, runs, par in zip(self.cells, self.runs, self.par, strict=True):
            found, costs = _solve(cells, runs, answers.between_cells(cells), kept)
            joined = cells.together(found, answers.nodes)
            right = np.where(answers.same[:, None], joined, 1 - joined)
            fit = answers.weight @ np.log(ROW_NOISE + (1 - 2 * ROW_NOISE) * right)
            score = TEMPER * fit - CUT_WEIGHT * np.maximum(costs - par, SIDE)
            if self.n_clusters:
                score += FEWER_COST * np.log(found.max(axis=0) + 1)
            shares = (
                indicator(
                    found.T.ravel() + np.repeat(np.arange(len(runs)), len(cells)) * 1000,
                    1000 * len(runs),
                ).T
                @ np.tile(np.bincount(cells.home), len(runs))
                if TINY
                else 0
            )
            if TINY:
                shares = (
                    shares.reshape(len(runs), -1)
                    * (found.max(axis=0) + 1)[:, None]
                    / len(cells.home)
                )
                score += TINY * np.log(np.where(shares > 0, shares, 1)).sum(axis=1)
            labels.append(found)
            scores.append(score)
        return labels, _spread(np.concatenate(scores))


def nominal_count(n_clusters: int | None) -> int:
    """The number of clusters that sets how fine the cells and pieces are."""
    return n_clusters or AUTO_NOMINAL


def _best_of_each(groups: np.ndarray, merit: np.ndarray) -> np.ndarray:
    order = np.argsort(-merit, kind="stable")
    return order[np.unique(groups[order], return_index=True)[1]]


def _draw_runs(cells: Cells, n_clusters: int | None, rng: np.random.Generator) -> list[Run]:
    def evenly(low: float, high: float) -> np.ndarray:
        return low + (high - low) * (rng.permutation(RUNS_PER_VIEW) + 0.5) / RUNS_PER_VIEW

    def jittered(links: np.ndarray, amount: float) -> np.ndarray:
        noise = rng.standard_normal((len(cells), len(cells)), np.float32)[
            : len(links), : len(links)
        ]
        return links * np.exp(amount * (noise + noise.T))

    nominal = nominal_count(n_clusters)
    sizes = np.bincount(cells.home).astype(float)
    silence = np.zeros_like(cells.links)
    ranges = (np.exp(evenly(*np.log(bounds))) for bounds in (STRENGTH, DISTANCE, DETAIL))
    runs = []
    for fewer, even, balance, strength, distance, detail in zip(
        evenly(0, 1 / FEWER_SHARE), evenly(*AUTO_EVEN), evenly(*BALANCE), *ranges, strict=True
    ):
        if LINK and fewer < 1:
            balance = 1.0 + 0.3 * (balance - 1)
        links = cells.links + np.float32(distance) * cells.closeness
        n_pieces = min(nominal + int((nominal + 6) * detail), max(200, 2 * nominal))
        piece = join(jittered(links, JITTER), silence, sizes, n_pieces, balance=2.0)[0]
        piece = settle(links, silence, 0, sizes, piece, 8)[0]
        count = n_clusters and min(
            n_clusters, max(2, int(n_clusters * (FEWEST + (1 - FEWEST) * fewer)))
        )
        runs.append(
            Run(piece, jittered(gather(links, piece, 1), JITTER2), count, balance, strength, even)
        )
    return runs


def _solve(
    cells: Cells, runs: list[Run], evidence: np.ndarray, kept: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (cells, runs) labels and each run's cost."""
    full = np.bincount(cells.home)
    sizes = np.bincount(cells.home, kept) + 1e-3
    left = (sizes / full).astype(np.float32)
    links = (cells.links + np.float32(0.05) * cells.closeness) * np.outer(left, left)
    labels, costs = np.empty((len(cells), len(runs)), np.int16), np.empty(len(runs))
    for number, run in enumerate(runs):
        piece_sizes, piece_links = np.bincount(run.piece, sizes), run.links
        if not kept.all():
            # A piece that is set aside keeps more of its links than of its size, so merges first.
            left = np.sqrt(piece_sizes / np.bincount(run.piece, full))
            piece_links = piece_links * np.outer(left, left)
        pieces = (piece_links, gather(evidence, run.piece, run.strength), piece_sizes)
        found = join(*pieces, run.count or _own_count(run, *pieces), run.balance)[0]
        found, cut = settle(links, evidence, SETTLE * run.strength, sizes, found[run.piece], SWEEPS)
        crowding = np.square(np.bincount(found, sizes) / sizes.sum()).sum()
        labels[:, number], costs[number] = found, _cost(cut, crowding, EVENNESS)
    return labels, costs


def _cost(cut, crowding, evenness):
    """The cut against that of a random labelling, with a mild preference for even sizes."""
    return np.log(np.maximum(cut, 0) / (1.000001 - crowding) + CUT_FLOOR) + evenness * np.log(
        crowding
    )


def _own_count(run: Run, links: np.ndarray, evidence: np.ndarray, sizes: np.ndarray) -> int:
    """Merge all the way, and stop where the cut and the answers together are best."""
    if len(sizes) < 3:
        return len(sizes)
    steps = join(links, evidence, sizes / sizes.sum(), 1, run.balance)[1]
    cut, broken, apart = steps[::-1].cumsum(axis=0).T
    score = AUTO_CUT * _cost(2 * cut, 1 - 2 * apart, run.even) + broken
    return int(score.argmin()) + 2


def _spread(scores: np.ndarray) -> np.ndarray:
    """Return softmax weights, flattened until enough runs count for there to be a consensus."""
    while 1 / np.square(weights := softmax(scores)).sum() < FEWEST_EFFECTIVE:
        scores = 0.9 * scores
    return weights.astype(np.float32)
