"""The runs of all three views and the rival groupings, and how much each deserves to be heard."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logsumexp, softmax

from pairloom.cluster.counting import likely_counts
from pairloom.cluster.evidence import FOLDS, Evidence
from pairloom.cluster.feature_bank import FeatureBank
from pairloom.cluster.runs import Run, draw_runs, solve_runs
from pairloom.graph.cells import OVERLAP, Cells
from pairloom.graph.geometry import Geometry

RUNS_PER_VIEW, MANY_CLUSTERS = 24, 40  # half the runs do for many clusters, which cost more
ROW_NOISE = 0.04  # the chance that an answer goes against a run that is right
TEMPER = 0.8  # the runs were fitted to the same answers that now judge them
TOLERATED_MISFIT = 10.0
FEWEST_EFFECTIVE = 10
FEWER_COST = 3.0  # in nats, times the log of the clusters asked for over those made
RIVAL_ODDS, PLAIN_ODDS = -2.0, 1.0  # against the runs: all rivals together, and a plain one
SURPRISES = np.array([0.05, 0.3, 0.6])  # the share of answers on which a grouping says nothing


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The runs for one number of clusters; with None, each run chooses its own."""

    n_clusters: int | None
    cells: list[Cells]
    mass: np.ndarray
    runs: list[list[Run]]
    rivals: list[np.ndarray]
    """The (nodes, count) memberships of fixed groupings that compete with the runs."""
    odds: np.ndarray
    """The log of each rival's odds against the runs, before any answer."""
    purity: np.ndarray
    """(nodes,) how wholly a node lies within one piece, on average."""
    firmness: np.ndarray
    """(nodes,) the same for clusters, before any answer."""
    typical: np.ndarray
    """The purest node of each cell of the last view."""
    par: list[float]
    """For each view, the median cost of its runs when there are no answers."""
    live: np.ndarray
    """The nodes that it was drawn for."""
    unaided: np.ndarray | None = None
    """The consensus on the last view's cells when there are no answers."""
    unaided_votes: np.ndarray | None = None

    @classmethod
    def build(
        cls,
        geometry: Geometry,
        cells: list[Cells],
        bank: FeatureBank,
        n_clusters: int | None,
        inhabited: np.ndarray,
        seed: int,
    ) -> Self:
        """Draw the runs, for the nodes of the `inhabited` islands."""
        rng, mass, live = np.random.default_rng(seed), geometry.mass, inhabited[geometry.island]
        counts, chances = np.array([n_clusters]), np.ones(1)
        if not n_clusters:
            counts, chances = likely_counts(geometry, cells, live, rng)
        n_runs = RUNS_PER_VIEW // (2 if chances @ counts > MANY_CLUSTERS else 1)
        aims = counts[np.searchsorted(chances.cumsum(), (np.arange(n_runs) + 0.5) / n_runs)]
        runs = [draw_runs(view, mass, aims, bool(n_clusters), rng) for view in cells]
        purity = _wholeness(cells, [np.column_stack([r.piece for r in drawn]) for drawn in runs])
        order = np.argsort(-purity, kind="stable")
        typical = order[np.unique(cells[-1].home[order], return_index=True)[1]]
        unaided = [
            solve_runs(view, drawn, np.zeros_like(view.links)[None], mass, live)
            for view, drawn in zip(cells, runs, strict=True)
        ]
        firmness = _wholeness(cells, [labels for labels, _ in unaided])
        par = [float(np.median(costs)) for _, costs in unaided]
        wanted = np.flatnonzero(bank.counts == n_clusters if n_clusters else bank.counts)
        rivals = [bank.grouping(number) for number in wanted.tolist()]
        plain = bank.plain[wanted] & (bank.counts[wanted] >= inhabited.sum()) & inhabited.all()
        odds = np.where(plain, PLAIN_ODDS, RIVAL_ODDS - np.log(len(rivals) or 1))
        return cls(
            n_clusters, cells, mass, runs, rivals, odds, purity, firmness, typical, par, live
        )

    def solve(
        self, answers: Evidence, live: np.ndarray, picked: float
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """Return each view's (cells, runs) labels, and a weight for every run, then every rival.

        A run weighs more if it explains the answers, and less if it tore the graph to do so.
        `picked` must-links were chosen for being such. Any coarse clustering explains them, so each
        counts against a clustering in proportion to the pairs that it joins (the size principle).
        """
        labels, costs = [], []
        for cells, runs, par in zip(self.cells, self.runs, self.par, strict=True):
            evidence = answers.between_cells(cells)
            found, cost = solve_runs(cells, runs, evidence, self.mass, live, picked)
            labels.append(found)
            fewer = np.log((self.n_clusters or 1) / (found.max(axis=0) + 1)).clip(0)
            # With "auto" the runs' cuts cannot be compared, and the aims already reflect them.
            costs.append((np.maximum(cost - par, 0) + FEWER_COST * fewer) * bool(self.n_clusters))
        joined = self.together(labels, answers.nodes[answers.ends])
        right = np.where(answers.same[:, None], joined, 1 - joined).clip(0, 1)
        by_runs, by_rivals = np.split(right, [sum(map(len, self.runs))], axis=1)
        misfit = -answers.weight @ np.log(ROW_NOISE + (1 - ROW_NOISE) * by_runs)
        # Where even the best run explains little, the differences between runs mean less.
        scores = -np.concatenate(costs) - TEMPER * misfit / (1 + misfit.min() / TOLERATED_MISFIT)
        by_size = picked * self._coarseness(labels)
        weights = _spread(scores - by_size[: len(scores)])

        # Against a rival, which no answer has shaped, each pair is foreseen by the runs deaf to it.
        deaf = weights * (np.arange(len(weights)) % FOLDS == answers.fold[answers.ends[:, :1]])
        right = np.column_stack([(by_runs * deaf).sum(axis=1) / deaf.sum(axis=1), by_rivals])
        fits = np.log(right + SURPRISES[:, None, None] * (0.5 - right)).sum(axis=1)
        fits = logsumexp(fits, axis=0)
        fits[0] -= weights @ by_size[: len(weights)]
        fits[1:] += self.odds - by_size[len(weights) :]
        chances = softmax(fits)
        return labels, np.append(chances[0] * weights, chances[1:]).astype(np.float32) + 1e-9

    def counts(self, labels: list[np.ndarray]) -> np.ndarray:
        """Return the number of clusters of each run, then each rival."""
        groups = [rival.shape[1] for rival in self.rivals]
        return np.hstack([*(found.max(axis=0) + 1 for found in labels), *groups])

    def _coarseness(self, labels: list[np.ndarray]) -> np.ndarray:
        """The log of how many times fewer clusters each run, then rival, has than the first map."""
        first = 1 if self.unaided is None else self.unaided.max() + 1
        return np.log(first / self.counts(labels)).clip(0)

    def surprises(self, answers: Evidence) -> float:
        """Return about how many answers go against the consensus that there was without any."""
        if self.unaided_votes is None:
            return 0.0
        joined = np.einsum("ij,ij->i", *self.unaided_votes[answers.nodes[answers.ends.T]])
        return float(np.square(answers.same - joined).sum())

    def together(
        self, labels: list[np.ndarray], pairs: np.ndarray, depth: int = OVERLAP
    ) -> np.ndarray:
        """Return how surely each run, then each rival, joins each pair of nodes."""
        views = zip(self.cells, labels, strict=True)
        joined = [cells.together(found, pairs, depth) for cells, found in views]
        joined += [np.einsum("ij,ij->i", *rival[pairs.T]) for rival in self.rivals]
        return np.column_stack(joined)


def _wholeness(cells: list[Cells], labels: list[np.ndarray]) -> np.ndarray:
    """Return the mean chance that two cells that cover a node have the same label."""
    itself = np.repeat(np.arange(len(cells[0].home)), 2).reshape(-1, 2)
    chances = [view.together(found, itself) for view, found in zip(cells, labels, strict=True)]
    return np.hstack(chances).mean(axis=1)


def _spread(scores: np.ndarray) -> np.ndarray:
    """Return softmax weights, flattened until enough runs count for there to be a consensus."""
    weights = softmax(scores * 0.9 ** np.arange(150)[:, None], axis=1)
    enough = 1 / np.square(weights).sum(axis=1) >= FEWEST_EFFECTIVE
    # Weights that are all but zero would make float32 arithmetic crawl.
    return np.maximum(weights[enough.argmax()], 1e-6).astype(np.float32)
