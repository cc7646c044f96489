"""The runs of all three views, and how much each deserves to be heard."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from pairloom.cluster.counting import stable_count
from pairloom.cluster.evidence import Answers
from pairloom.cluster.runs import Run, draw_runs, solve_runs
from pairloom.graph.cells import Cells

ROW_NOISE = 0.04  # the chance that an answer goes against a run that is right
TEMPER = 0.45  # the runs were fitted to the same answers that now judge them
FEWER_COST, RUNT_COST = 1.5, 1.5  # in nats
RUNT_FREE = 1.0  # the log of how far below the mean size a cluster may be at no cost
TOLERATED_MISFIT = 10.0
FEWEST_EFFECTIVE = 10
AUTO_NOMINAL = 12  # sets how fine the pieces are when the number of clusters is not given


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The runs for one number of clusters; with None, each run chooses its own."""

    n_clusters: int | None
    cells: list[Cells]
    runs: list[list[Run]]
    purity: np.ndarray
    """(nodes,) how wholly a node lies within one piece, on average."""
    firmness: np.ndarray
    """(nodes,) the same for clusters, before any answer."""
    typical: list[np.ndarray]
    """For each view, the purest node of each cell."""
    par: list[float]
    """For each view, the median cost of its runs when there are no answers."""
    unaided: np.ndarray | None = None
    """The consensus on the last view's cells when there are no answers."""

    @classmethod
    def build(cls, cells: list[Cells], n_clusters: int | None, at_least: int, seed: int) -> Self:
        """Draw the runs. `at_least` is a known lower bound on the number of clusters."""
        nominal = n_clusters or max(at_least, AUTO_NOMINAL)
        rng = np.random.default_rng(seed)
        runs = [draw_runs(view, n_clusters, nominal, rng) for view in cells]
        purity = _wholeness(cells, [np.column_stack([r.piece for r in drawn]) for drawn in runs])
        order = np.argsort(-purity, kind="stable")
        typical = [order[np.unique(view.home[order], return_index=True)[1]] for view in cells]
        if not n_clusters:
            start = max(stable_count(cells, runs, typical[-1]), at_least)
            runs = [[replace(run, aim=start * run.aim) for run in drawn] for drawn in runs]
        unaided = [
            solve_runs(view, drawn, np.zeros_like(view.links), np.ones(len(purity), bool))
            for view, drawn in zip(cells, runs, strict=True)
        ]
        firmness = _wholeness(cells, [labels for labels, _, _ in unaided])
        par = [float(np.median(costs)) for _, costs, _ in unaided]
        return cls(n_clusters, cells, runs, purity, firmness, typical, par)

    def solve(self, answers: Answers, live: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        """Return each view's (cells, runs) labels, and a weight for every run.

        A run weighs more if it explains the answers, and less if it tore the graph to do so.
        """
        labels, costs, joined = [], [], []
        for cells, runs, par in zip(self.cells, self.runs, self.par, strict=True):
            evidence = answers.between_cells(cells)
            found, cost, shares = solve_runs(cells, runs, evidence, live, len(answers.same))
            labels.append(found)
            costs.append(np.maximum(cost - par, 0) + self._size_cost(shares))
            joined.append(cells.together(found, answers.nodes[answers.ends]))
        wrong = np.abs(answers.same[:, None] - np.hstack(joined))
        misfit = -answers.weight @ np.log(1 - (1 - ROW_NOISE) * wrong)
        # Where even the best run explains little, the differences between runs mean less.
        scores = -np.concatenate(costs) - TEMPER * misfit / (1 + misfit.min() / TOLERATED_MISFIT)
        return labels, _spread(scores)

    def _size_cost(self, shares: np.ndarray) -> np.ndarray:
        """Charge for clusters that a run leaves out, or spends on a stray clump."""
        counts = np.count_nonzero(shares, axis=1)
        runts = -np.log(shares * counts[:, None], out=np.zeros_like(shares), where=shares > 0)
        fewer = np.log(self.n_clusters / counts) if self.n_clusters else 0
        return RUNT_COST * np.maximum(runts - RUNT_FREE, 0).sum(axis=1) + FEWER_COST * fewer


def _wholeness(cells: list[Cells], labels: list[np.ndarray]) -> np.ndarray:
    """Return the mean chance that two cells that cover a node have the same label."""
    itself = np.repeat(np.arange(len(cells[0].home)), 2).reshape(-1, 2)
    chances = [view.together(found, itself) for view, found in zip(cells, labels, strict=True)]
    return np.hstack(chances).mean(axis=1)


def _spread(scores: np.ndarray) -> np.ndarray:
    """Return softmax weights, flattened until enough runs count for there to be a consensus."""
    weights = softmax(scores * 0.95 ** np.arange(300)[:, None], axis=1)
    enough = 1 / np.square(weights).sum(axis=1) >= FEWEST_EFFECTIVE
    # Weights that are all but zero would make float32 arithmetic crawl.
    return np.maximum(weights[enough.argmax()], 1e-6).astype(np.float32)
