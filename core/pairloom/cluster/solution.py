"""One whole clustering: a pure function of what was precomputed and of the answers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from pairloom.cluster.agreement import adjusted_rand
from pairloom.cluster.classes import Classes
from pairloom.cluster.classifier import Classifier
from pairloom.cluster.consensus import Consensus
from pairloom.cluster.crowd import Crowd, at_rows
from pairloom.cluster.discriminant import sharpened, sharpening
from pairloom.cluster.evidence import Evidence, against_first_map
from pairloom.cluster.openness import Corrections
from pairloom.cluster.precomputed import Precomputed
from pairloom.cluster.reference import printed_scores
from pairloom.cluster.rounding import fill_empty_clusters, remnants, round_answered
from pairloom.cluster.teaching import SCEPTICAL, Teaching
from pairloom.cluster.trust import weigh_answers
from pairloom.constraints import PairSet
from pairloom.constraints.sample import sample_of
from pairloom.graph.geometry import Geometry
from pairloom.graph.weights import as_sparse, normalised
from pairloom.numeric.blocks import row_blocks

# What comes off confidence for the runs' disagreement: about a node, and overall below an ARI.
NODE_DISCORD, OVERALL_DISCORD, ACCORD = 0.9, 3.0, 0.65
NEIGHBOURS_SAY = 0.5
MOST_HEARD = 3000  # pairs that the runs and the learner hear one by one; see `Crowd` for the rest
BLOCK_CELLS = 2**18  # scores computed at once: they stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Solution:
    precomputed: Precomputed
    answers: PairSet
    """With the rows numbered in canonical order."""
    pairs: PairSet
    """The answers that were learned from: all, or a sample of very many."""
    rows: np.ndarray
    """The rows of `pairs`, as the caller numbers them."""
    consensus: Consensus
    teaching: Teaching
    classifier: Classifier
    answered_shares: np.ndarray
    """(rows of `answers`, K) memberships."""
    labels: np.ndarray
    ranking: np.ndarray
    """(nodes, K) the scores before any node was pinned."""

    @classmethod
    def find(
        cls,
        pre: Precomputed,
        given: PairSet,
        count: int | None,
        kept: np.ndarray,
        presumed: np.ndarray,
        picked: np.ndarray,
        printed: bool,
    ) -> Self:
        """Cluster the `kept` rows; with `printed`, by the paper's equations as they stand."""
        geometry = pre.geometry
        answers = given.renumbered(geometry.rank)
        answered = geometry.order[answers.rows]
        pairs = sample_of(answers, kept[answered], MOST_HEARD)
        rows = geometry.order[pairs.rows]
        nodes, present = geometry.rows.anchors[rows, 0], kept[rows]
        tests, live = ~presumed[rows], kept[geometry.nodes]
        live = live if live.any() else ~live
        ensemble = pre.ensemble(count, live)

        judges = tests | against_first_map(pairs.name, nodes, ensemble.unaided_votes)
        evidence = Evidence.from_pairs(pairs, nodes, present, ensemble.firmness, judges)
        first_map = None if count else ensemble.unaided_votes
        corrections = Corrections.find(first_map, pairs, evidence, picked[rows])
        consensus = Consensus.find(ensemble, evidence, live, corrections.joins)
        factors = sharpening(geometry.views[0], consensus.votes, live)
        votes = sharpened(consensus.votes, factors)
        fair = sharpened(consensus.fair_votes, factors[nodes])
        classes = Classes.find(pairs, votes[nodes], present, auto=not count)
        votes, fair = classes.widened(votes), classes.widened(fair)
        crowd = None if pairs is answers else Crowd(geometry, answers, pairs, kept[answered])
        unheard = crowd.support(SCEPTICAL.chances(votes)) if crowd else None
        teaching = Teaching.find(
            pre,
            pairs,
            classes,
            nodes,
            present,
            tests,
            corrections.rows,
            votes,
            fair,
            first_map,
            unheard,
        )

        scores, beliefs = teaching.scores, crowd.beliefs(teaching) if crowd else teaching.beliefs
        nodes_heard, nodes, present = nodes, geometry.rows.anchors[answered, 0], kept[answered]
        if printed:
            wanted = count or int(np.count_nonzero(~remnants(votes[live], scores[live])))
            scores = printed_scores(geometry, pairs, nodes_heard, live, wanted, pre.seed)
            beliefs = scores[nodes]
        groups = round_answered(answers, beliefs, present)
        active = np.flatnonzero(np.bincount(answers.group, present))
        width = max(scores.shape[1], groups[active].max(initial=0) + 1)
        scores, beliefs = (np.pad(s, [(0, 0), (0, width - s.shape[1])]) for s in (scores, beliefs))
        if not (count or printed):
            gone = np.flatnonzero(remnants(votes[live], teaching.scores[live]))
            scores[:, np.setdiff1d(gone, groups[active])] = -1

        exact = present & (geometry.rows.shares[answered, 0] == 1)
        free = live & ~np.isin(geometry.nodes, answered)
        free[nodes[exact]] = False
        verdict = np.full(len(live), -1)
        moved, targets, groups[active] = fill_empty_clusters(scores, free, groups[active], count)
        # An answered row that is a node, or a copy of one, passes its verdict on to that node.
        verdict[moved], verdict[nodes[exact]] = targets, groups[answers.group[exact]]
        likeliest = np.where(verdict < 0, scores.argmax(axis=1), verdict)
        used = np.flatnonzero(np.bincount(np.append(likeliest[free], groups[active])))
        ranking = scores.take(used, axis=1)
        unsure = _unsure(consensus, teaching.vouching, ranking)
        pinned = np.where(verdict < 0, -1, np.searchsorted(used, verdict))
        classifier = Classifier.fit(geometry, ranking, pinned, teaching.calibration, unsure)

        labels = np.empty(len(kept), np.int64)
        for block in row_blocks(len(kept), len(used), 4 * BLOCK_CELLS):
            labels[block] = classifier.predict(geometry.rows[block])
        labels[answered] = np.searchsorted(used, groups[answers.group]).clip(max=len(used) - 1)
        answered_shares = _favouring(beliefs[:, used], labels[answered])
        labels[~kept] = -1
        found = (consensus, teaching, classifier, answered_shares, labels, ranking)
        return cls(pre, answers, pairs, rows, *found)

    @property
    def geometry(self) -> Geometry:
        return self.precomputed.geometry

    def memberships(self, block: slice) -> np.ndarray:
        """Return the (rows, K) memberships of a block of rows; zeros for one that is set aside."""
        shares = self.classifier.memberships(self.geometry.rows[block])
        inside = np.flatnonzero((self._answered >= block.start) & (self._answered < block.stop))
        shares[self._answered[inside] - block.start] = self.answered_shares[inside]
        shares[self.labels[block] < 0] = 0
        return shares

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Rank the clusters for some rows: their own first, then by score and by what is near.

        The learner gives every named cluster a little score, however far away it is.
        """
        placed, width = self.geometry.rows[rows], self.ranking.shape[1]
        scores = as_sparse(placed.anchors, placed.shares, len(self.ranking)) @ self.ranking
        around = self.classifier.labels[self.geometry.views[1].neighbours[placed.anchors[:, 0]]]
        shares = np.full(around.shape, NEIGHBOURS_SAY / max(around.shape[1], 1), np.float32)
        scores += as_sparse(around, shares, width).toarray()
        return scores + 2 * (self.labels[rows, None] == np.arange(width))

    def trust(self) -> np.ndarray:
        """Return the chance that each of the `answers` is no slip."""
        if self.pairs is self.answers:
            return self.teaching.trust
        chances = self.teaching.calibration.chances(self.teaching.scores)
        return weigh_answers(self.answers, at_rows(self.geometry, chances, self.answers))[1]

    def blocks(self) -> list[slice]:
        return list(row_blocks(len(self.labels), self.classifier.scores.shape[1], BLOCK_CELLS))

    @cached_property
    def standing(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's membership of its own cluster, and its second likeliest cluster or -1."""
        confidence, runner_up = np.empty(len(self.labels), np.float32), np.empty_like(self.labels)
        for block in self.blocks():
            shares = self.memberships(block)
            own = np.arange(len(shares)), self.labels[block]
            confidence[block], shares[own] = shares[own], -1
            # Very small scores all get the same share, so the nearest node's tell them apart.
            tied = shares == _highest(shares)[:, None]
            scores = self.ranking[self.geometry.rows.anchors[block, 0]]
            runner_up[block] = np.where(tied, scores, -np.inf).argmax(axis=1)
        runner_up[(self.labels < 0) | (runner_up == self.labels)] = -1
        return confidence, runner_up

    @cached_property
    def _answered(self) -> np.ndarray:
        return self.geometry.order[self.answers.rows]


def _unsure(consensus: Consensus, say: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return the chance that each node's scores mislead, unless the learner vouches for them."""
    agreement = consensus.weights @ adjusted_rand(consensus.overlap) @ consensus.weights
    overall = OVERALL_DISCORD * (1 - say) * max(ACCORD - float(agreement), 0)
    discord = NODE_DISCORD * (1 - _highest(consensus.votes)) + overall
    return discord * (1 - say * _highest(scores))


def _highest(scores: np.ndarray) -> np.ndarray:
    return scores[np.arange(len(scores)), scores.argmax(axis=1)]


def _favouring(beliefs: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the beliefs, raised where a pair overrules them."""
    overruled = np.flatnonzero((beliefs.argmax(axis=1) != labels) | ~beliefs.any(axis=1))
    beliefs[overruled, labels[overruled]] += 1.01
    return normalised(beliefs)
