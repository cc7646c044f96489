"""An edit about one cluster leaves the others as the expert knows them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from pairloom.data import Dataset, Schema
from pairloom.project import Commands, Project
from pairloom.project.draft import Draft
from pairloom.project.guarantees import Proposal

PIXELS, DIGIT = load_digits(return_X_y=True)


def working_on(rows, n_clusters):
    dataset = Dataset("digits", pd.DataFrame(index=range(len(DIGIT[rows]))), PIXELS[rows])
    return Commands(Project.in_memory(dataset, Schema(), n_clusters), "ann")


@pytest.mark.parametrize("n_clusters", ["auto", 14])
def test_signing_off_re_cuts_no_other_cluster(n_clusters):
    do = working_on(slice(400), n_clusters)
    before = do.project.snapshot()
    for cluster in before.clusters[:6]:
        do.sign_off(cluster, f"kind {cluster}")
        assert (do.project.snapshot().labels == before.labels).all()
    do.recluster()
    afresh = do.project.snapshot()
    assert n_clusters != "auto" or (afresh.labels != before.labels).any()


def test_a_name_does_not_lose_most_of_its_rows_to_a_guess():
    do = working_on(slice(200), "auto")
    rows = do.project.snapshot().members(0)
    do.label(rows[:1], "named")
    now = do.project.snapshot()
    proposed = now.labels.copy()
    proposed[now.members(0)[3:]] = 99
    proposal = Proposal(Draft(now), proposed, ~now.aside, now.embedding)
    proposal.spare_bystanders()
    assert (proposal.labels == now.labels).all()


@pytest.mark.parametrize("gesture", ["move", "label"])
def test_after_a_split_a_name_follows_its_labels_but_not_a_row_that_was_moved_in(gesture):
    rows = np.concatenate([np.flatnonzero(DIGIT == 0)[:60], np.flatnonzero(DIGIT == 1)[:30]])
    do = working_on(rows, 1)
    do.name(0, "named")
    if gesture == "label":
        do.label([89], "named")
    do.move([70, 71] if gesture == "move" else [0, 1], 0)
    do.split(0)
    labels = do.project.snapshot().labels
    named, other = (labels[:60], labels[60:])[:: 1 if gesture == "move" else -1]
    assert np.mean(named == 0) > 0.8 and np.mean(other == 0) < 0.2


def test_names_trade_no_rows_over_a_new_count_or_a_bare_sign_off():
    do = working_on(slice(500), 5)
    before = do.project.snapshot()
    for cluster in before.clusters:
        do.name(cluster, f"kind {cluster}")
    for count in (6, 8, 5):
        do.set_count(count)
        labels = do.project.snapshot().labels
        assert len(set(labels)) == count
        assert not (np.isin(labels, before.clusters) & (labels != before.labels)).any()
    do.sign_off(before.clusters[0], "done")
    assert (do.project.snapshot().labels == before.labels).all()
