"""One whole clustering: a pure function of the geometry, the ensemble and the pairs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pairloom.cluster.classifier import Classifier
from pairloom.cluster.consensus import Consensus
from pairloom.cluster.ensemble import Ensemble
from pairloom.cluster.evidence import Answers
from pairloom.cluster.rounding import fill_empty_clusters, round_answered
from pairloom.cluster.trust import weigh_answers
from pairloom.constraints import PairSet
from pairloom.graph.geometry import Geometry
from pairloom.numeric.blocks import row_blocks

BLOCK_CELLS = 2**17  # memberships computed at once: they stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Solution:
    geometry: Geometry
    pairs: PairSet
    consensus: Consensus
    classifier: Classifier
    node_shares: np.ndarray
    """(nodes, K) memberships before any rounding, for choosing questions."""
    answered_shares: np.ndarray
    """(answered rows, K) memberships."""
    trust: np.ndarray
    labels: np.ndarray
    confidence: np.ndarray

    @classmethod
    def find(cls, geometry: Geometry, ensemble: Ensemble, pairs: PairSet, kept: np.ndarray) -> Self:
        rows, nodes = geometry.rows, geometry.nodes
        live = kept[nodes] if kept[nodes].any() else np.ones(len(nodes), bool)
        answers = Answers.from_pairs(pairs, rows.anchors[:, 0], kept, ensemble.firmness)
        consensus = Consensus.find(ensemble, *ensemble.solve(answers, live), live)
        classifier = Classifier.fit(geometry.views[0], consensus.votes, live)

        answered = rows[pairs.rows]
        beliefs, trust = weigh_answers(pairs, classifier.memberships(answered).T)
        present = kept[pairs.rows]
        groups = round_answered(pairs, beliefs, present)
        # An answered row that is a node, or a copy of one, passes its verdict on to that node.
        exact = present & (answered.shares[:, 0] == 1)
        node_shares = classifier.memberships(rows[nodes]).T
        node_shares[answers.nodes[exact]] = beliefs[exact]
        free = live.copy()
        free[answers.nodes[exact]] = False
        free[answers.nodes[np.isin(pairs.rows, nodes)]] = False
        active = np.unique(pairs.group[present])
        moved, targets, groups[active], used = fill_empty_clusters(
            node_shares[free], groups[active]
        )
        pinned = np.concatenate([np.flatnonzero(free)[moved], answers.nodes[exact]])
        verdicts = np.concatenate([targets, groups[pairs.group[exact]]])
        classifier = classifier.pinned(pinned, verdicts, used)

        labels, confidence = np.empty(len(kept), np.int64), np.empty(len(kept), np.float32)
        for block in row_blocks(len(kept), len(used), BLOCK_CELLS):
            shares = classifier.memberships(rows[block])
            labels[block], confidence[block] = shares.argmax(axis=0), shares.max(axis=0)
        labels[pairs.rows] = np.searchsorted(used, groups[pairs.group]).clip(max=len(used) - 1)
        answered_shares = _favouring(beliefs, used, labels[pairs.rows])
        confidence[pairs.rows] = answered_shares.max(axis=1)
        labels[~kept], confidence[~kept] = -1, 0
        parts = (consensus, classifier, node_shares, answered_shares, trust, labels, confidence)
        return cls(geometry, pairs, *parts)

    def memberships(self) -> np.ndarray:
        """Return the (n, K) memberships of all rows; zeros for a row that is set aside."""
        shares = np.empty((len(self.labels), self.classifier.n_clusters), np.float32)
        for block in row_blocks(*shares.shape, BLOCK_CELLS):
            shares[block] = self.classifier.memberships(self.geometry.rows[block]).T
        shares[self.pairs.rows] = self.answered_shares
        shares[self.labels < 0] = 0
        return shares


def _favouring(beliefs: np.ndarray, used: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the beliefs over the clusters in use, raised where a pair overrules them."""
    shares = np.pad(beliefs, [(0, 0), (0, used[-1] + 1)])[:, used]
    overruled = np.flatnonzero((shares.argmax(axis=1) != labels) | ~shares.any(axis=1))
    shares[overruled, labels[overruled]] += 1.01
    return shares / shares.sum(axis=1, keepdims=True)
