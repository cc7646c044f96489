import numpy as np
import pandas as pd
import pytest

from pairloom.data import Dataset, Schema
from pairloom.errors import InputError
from pairloom.project import Commands, Project
from pairloom.project.reviewing import Corrections


@pytest.fixture
def do():
    """Three kinds of 20 rows each, in order."""
    points = np.repeat(np.eye(3) * 8, 20, axis=0) + np.random.default_rng(0).normal(size=(60, 3))
    dataset = Dataset("kinds", pd.DataFrame(index=range(60)), vectors=points)
    return Commands(Project.in_memory(dataset, Schema(), 3), "ann")


def test_corrections_name_and_lock_are_one_step(do):
    before = do.project.snapshot().labels
    first, _, third = before[[0, 20, 40]].tolist()
    do.review(first, Corrections([0], {1: third, 2: "odd", 20: first}), "wrens", lock=True)
    after = do.project.snapshot()
    assert after.members(first).tolist() == list(range(3, 21))
    assert (after.names[first], after.locked) == ("wrens", [first])
    assert after.labels[1] == third and after.name_at(2) == "odd" and not after.conflicts
    do.undo()
    undone = do.project.snapshot()
    assert (undone.labels == before).all() and not (undone.names or undone.locked or undone.pairs)


def test_signing_off_under_a_name_in_use_joins_that_cluster(do):
    first, second = do.project.snapshot().labels[[0, 20]].tolist()
    do.sign_off(first, "birds")
    do.review(second, Corrections([39]), "birds", lock=True)
    after = do.project.snapshot()
    assert after.members(first).tolist() == list(range(39)) and after.names == {first: "birds"}


def test_what_a_colleague_settled_meanwhile_stays(do):
    first, second, third = do.project.snapshot().labels[[0, 20, 40]].tolist()
    Commands(do.project, "bob").move([0, 1], second)
    do.review(first, Corrections([0], {1: third, 2: 99}))
    labels = do.project.snapshot().labels
    assert labels[:2].tolist() == [second, second] and labels[2] != first


def test_a_refused_review_changes_nothing(do):
    first = int(do.project.snapshot().labels[0])
    for corrections, name in [(Corrections([0]), " "), (Corrections([60]), "wrens")]:
        with pytest.raises(InputError):
            do.review(first, corrections, name, lock=True)
    assert do.project.next_undo("ann") is None
