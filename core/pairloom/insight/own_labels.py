"""The expert's work as labels to score on, and what the engine learns without those rows."""

from dataclasses import replace
from enum import StrEnum

import numpy as np

from pairloom.encode.labels import Labels
from pairloom.encode.study import Plan, scored_rows
from pairloom.errors import InputError
from pairloom.project import Snapshot

PROPOSED = (
    "{count:,} of these rows were named or signed off as whole clusters that the app proposed,"
    " which favours what it learned. Rows placed by hand are a stricter test."
)
TOO_THIN = (
    "To check against your labels, at least two names need several rows each."
    " Label more rows, or choose something else under “Check it against”."
)


class Own(StrEnum):
    PLACED = "the rows you placed by hand"
    ALL = "your labelled, named and signed-off rows"


def own_labels(snapshot: Snapshot, which: Own) -> Labels:
    """Return the clusters of the rows that a person vouches for. The engine's guesses are not."""
    vouched = snapshot.pinned
    if which == Own.ALL:
        named = snapshot.at_home & np.isin(snapshot.labels, list(snapshot.names))
        vouched = vouched | named | snapshot.in_locked
    clusters = np.flatnonzero(np.bincount(snapshot.labels[vouched]))
    codes = np.where(vouched, np.searchsorted(clusters, snapshot.labels), -1)
    names = [snapshot.name_of(cluster) for cluster in clusters.tolist()]
    return replace(Labels.from_codes(str(which), codes, names), own=True)


def with_learned(plan: Plan, snapshot: Snapshot) -> Plan:
    """Add the learned representation, from an engine that was told nothing about the scored rows.

    At least half of each class is scored: rows that no answer touches, then others, whose labels
    and pairs are withheld.
    """
    told = snapshot.taught_rows
    if plan.labels is None or not len(told):
        return plan
    labels = plan.labels.held_out(told)
    if labels.own and len(np.unique(labels.classes)) < 2:
        raise InputError(TOO_THIN)
    plan = replace(plan, labels=labels)
    scored, notes = scored_rows(plan).rows, plan.notes
    if labels.own and (proposed := int(np.count_nonzero(~snapshot.pinned[scored]))):
        notes += (PROPOSED.format(count=proposed),)
    return replace(plan, learned=snapshot.learned_without(labels.rows)[scored], notes=notes)
