"""What the answers teach beyond the runs: each node's scores, from the votes and the learner."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pairloom.cluster.calibration import Calibration
from pairloom.cluster.classes import Classes
from pairloom.cluster.learner import Learner
from pairloom.cluster.nearby import FEW_KINDS, Nearby, as_shares, most_telling
from pairloom.cluster.openness import blend, openness_of, tested_openness
from pairloom.cluster.precomputed import Precomputed
from pairloom.cluster.trust import firm_support, weigh_answers
from pairloom.constraints import PairSet
from pairloom.graph.weights import normalised

SCEPTICAL = Calibration(power=1.5, surprise=0.5)
LEAST_SURENESS, PLACED = 0.1, 0.6
PRIOR_MEAN = 0.3  # the share of the runs' votes that the learner starts from
# The learner's say beside the runs: before any test of it, for pairs and for labels, and at least.
PAIRS_SAY, LABELS_SAY, LEAST_SAY, SAY_INERTIA = 0.3, 1.0, 0.1, 2.0
NEARBY_SAY, MANY_MISSED = 0.8, 0.4  # among very many kinds, if the runs miss this share of labels
MOST_TAUGHT, MOST_TAUGHT_OF_SAMPLE = 4000, 600
INTRUSION = 2.0


@dataclass(frozen=True, eq=False)
class Teaching:
    learner: Learner
    calibration: Calibration
    scores: np.ndarray
    """(nodes, K) summing to about one."""
    beliefs: np.ndarray
    """(answered rows, K) memberships, given the pairs."""
    trust: np.ndarray
    known: np.ndarray
    """(K,) true for a cluster in which the answers have placed a row."""
    openness: float
    """The chance that any other cluster is a kind of its own."""
    vouching: np.ndarray
    """(nodes,) the learner's say beside the runs, as far as it has been tested there."""
    nearby: Nearby | None
    """None unless there are labels, among many kinds."""

    @classmethod
    def find(
        cls,
        pre: Precomputed,
        pairs: PairSet,
        classes: Classes,
        nodes: np.ndarray,
        present: np.ndarray,
        tests: np.ndarray,
        picked: np.ndarray,
        votes: np.ndarray,
        fair: np.ndarray,
        first_map: np.ndarray | None,
        unheard: np.ndarray | None = None,
    ) -> Self:
        """Place the answered rows, which lie at `nodes`, and learn from those that are placed.

        `fair` holds their votes from runs that did not hear them. `first_map` holds the nodes'
        votes before any answer, or None if the number of clusters is given. All rows teach, but
        only `tests` show how far the scores can be trusted, and the `picked` do not show how many
        kinds there are. If `pairs` are a sample, `unheard` is the support that the whole set gives
        their rows.
        """
        bank = pre.bank
        support = classes.with_names(firm_support(pairs, classes.prior(SCEPTICAL, votes[nodes])))
        if unheard is not None:
            support = normalised(support * unheard)
        calibration = Calibration.fit(fair[tests], support[tests])
        targets = normalised(classes.prior(calibration, fair) * support + 1e-30)
        sureness = _sureness(calibration.chances(fair), targets) * present
        taught = np.flatnonzero(sureness > LEAST_SURENESS)
        most = MOST_TAUGHT if unheard is None else MOST_TAUGHT_OF_SAMPLE
        taught = taught[np.argsort(nodes[taught], kind="stable")][:most]  # a fair sample
        values = bank.values[nodes[taught]]
        learner = Learner.fit(bank, values, (targets - PRIOR_MEAN * fair)[taught], sureness[taught])

        placed = taught[targets[taught].max(axis=1) > PLACED]
        homes = targets[placed].argmax(axis=1)
        known = np.bincount(homes, minlength=classes.width) > 0
        met = ~picked[placed]
        openness = (
            1.0 if first_map is None else openness_of(first_map[nodes[placed[met]]], homes[met])
        )

        learned = np.zeros_like(votes)
        learned[:, known] = learner.predict(bank.values, known)
        fair_change = learned[nodes]
        fair_change[taught] = learner.held_out
        fair_change -= (1 - PRIOR_MEAN) * fair
        labelled = np.count_nonzero(classes.name >= 0) / max(len(nodes), 1)
        expected = PAIRS_SAY + labelled * (LABELS_SAY - PAIRS_SAY)
        say = _say(
            fair_change[taught], (targets - fair)[taught], (sureness * tests)[taught], expected
        )
        scores = votes + say * (learned - (1 - PRIOR_MEAN) * votes)
        held_out = fair + say * fair_change

        if openness < 1:
            asked = present & ~picked
            openness = tested_openness(openness, pairs, asked, fair, held_out, known, 1 - labelled)
        kinds = known.sum() + openness * np.count_nonzero(votes.any(axis=0) & ~known)
        nearby, named, vacant = None, taught[classes.name[taught] >= 0], openness * ~known
        if len(named) and kinds > FEW_KINDS:
            named = named[most_telling(targets[named], held_out[named])]
            nearby = Nearby.fit(pre.terrain, nodes[named], targets[named], kinds)
            local = as_shares(nearby.scores)
            fair_local = local[nodes]
            fair_local[named] = as_shares(nearby.held_out)
            missed = np.mean(np.einsum("ij,ij->i", fair[named], targets[named]) < 0.5)
            weight = np.float32(
                NEARBY_SAY * nearby.weight * labelled * min(missed / MANY_MISSED, 1)
            )
            scores += weight * (local - scores)
            held_out += weight * (fair_local - held_out)
            # A cluster around rows that have other names is only a piece of those kinds.
            vacant = vacant * np.exp(-INTRUSION * nearby.weight * fair[named].sum(axis=0))
        scores = blend(votes, scores, known, vacant)
        held_out = blend(fair, held_out, known, vacant)

        calibration = Calibration.fit(held_out[tests], support[tests])
        prior = classes.prior(calibration, held_out)
        support, trust = weigh_answers(pairs, prior)
        beliefs = normalised(prior * support + 1e-30)
        tested = np.isin(np.arange(classes.width), homes[tests[placed]])
        vouching = np.where(tested, say, min(say, PAIRS_SAY))[scores.argmax(axis=1)]
        return cls(learner, calibration, scores, beliefs, trust, known, openness, vouching, nearby)


def doubt(shares: np.ndarray) -> np.ndarray:
    """Return the chance that two draws from each row's shares differ."""
    return np.maximum(1 - np.einsum("ij,ij->i", shares, shares), 0)


def _sureness(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How much its answers say about a row: the doubt they remove, or the belief they move."""
    removed = 1 - doubt(after) / (doubt(before) + 1e-9)
    return np.maximum(removed, np.abs(after - before).sum(axis=1) / 2).clip(0, 1)


def _say(change: np.ndarray, error: np.ndarray, sureness: np.ndarray, expected: float) -> float:
    """Return the share of the learner's changes that best mends the runs' errors, held out."""
    change = change - change.mean(axis=1, keepdims=True)
    mended = sureness @ (change * error).sum(axis=1) + SAY_INERTIA * expected
    moved = sureness @ np.square(change).sum(axis=1) + SAY_INERTIA
    return float(np.clip(mended / moved, LEAST_SAY, 1))
