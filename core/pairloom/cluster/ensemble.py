"""The runs of all three views, and how much each deserves to be heard."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from pairloom.cluster.evidence import Answers
from pairloom.cluster.runs import Run, draw_runs, solve_runs
from pairloom.graph.cells import Cells

ROW_NOISE = 0.04  # the chance that an answer goes against a run that is right
TEMPER = 0.45  # the runs were fitted to the same answers that now judge them
FEWER_COST = 1.5  # nats per log of the number of clusters that a run does without
TOLERATED_MISFIT = 10.0
FEWEST_EFFECTIVE = 10


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The runs for one number of clusters; with None, each run chooses its own."""

    n_clusters: int | None
    cells: list[Cells]
    runs: list[list[Run]]
    purity: np.ndarray
    """(nodes,) how wholly a node lies within one piece, on average."""
    typical: list[np.ndarray]
    """For each view, the purest node of each cell."""
    par: list[float]
    """For each view, the median cost of its runs when there are no answers."""

    @classmethod
    def build(cls, cells: list[Cells], n_clusters: int | None, nominal: int, seed: int) -> Self:
        rng = np.random.default_rng(seed)
        runs = [draw_runs(view, n_clusters, nominal, rng) for view in cells]
        n = len(cells[0].home)
        itself = np.repeat(np.arange(n), 2).reshape(n, 2)
        purity, par = np.zeros(n), []
        for view, drawn in zip(cells, runs, strict=True):
            pieces = np.column_stack([run.piece for run in drawn])
            purity += view.together(pieces, itself).mean(axis=1) / len(cells)
            costs = solve_runs(view, drawn, np.zeros_like(view.links), np.ones(n, bool))[1]
            par.append(float(np.median(costs)))
        order = np.argsort(-purity, kind="stable")
        typical = [order[np.unique(view.home[order], return_index=True)[1]] for view in cells]
        return cls(n_clusters, cells, runs, purity, typical, par)

    def solve(self, answers: Answers, live: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        """Return each view's (cells, runs) labels, and a weight for every run.

        A run weighs more if it explains the answers, and less if it tore the graph to do so.
        """
        labels, costs, joined = [], [], []
        for cells, runs, par in zip(self.cells, self.runs, self.par, strict=True):
            found, cost = solve_runs(cells, runs, answers.between_cells(cells), live)
            labels.append(found)
            costs.append(np.maximum(cost - par, 0))
            joined.append(cells.together(found, answers.nodes[answers.ends]))
        wrong = np.abs(answers.same[:, None] - np.hstack(joined))
        misfit = -answers.weight @ np.log(1 - (1 - ROW_NOISE) * wrong)
        # Where even the best run explains little, the differences between runs mean less.
        scores = -np.concatenate(costs) - TEMPER * misfit / (1 + misfit.min() / TOLERATED_MISFIT)
        if self.n_clusters:
            scores += FEWER_COST * np.log(np.concatenate([z.max(axis=0) + 1.0 for z in labels]))
        return labels, _spread(scores)


def _spread(scores: np.ndarray) -> np.ndarray:
    """Return softmax weights, flattened until enough runs count for there to be a consensus."""
    weights = softmax(scores * 0.95 ** np.arange(300)[:, None], axis=1)
    enough = 1 / np.square(weights).sum(axis=1) >= FEWEST_EFFECTIVE
    # Weights that are all but zero would make float32 arithmetic crawl.
    return np.maximum(weights[enough.argmax()], 1e-6).astype(np.float32)
