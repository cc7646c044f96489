"""A person picks out what is wrong, which is no fair sample of the rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import adjusted_rand_score

from pairloom.data import Dataset, Schema, guess_schema
from pairloom.project import Commands, Project

DIGITS, DIGIT = load_digits(return_X_y=True)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("way", ["pairs", "labels"])
def test_corrections_do_not_melt_the_automatic_clusters(way, seed):
    dataset = Dataset("digits", pd.DataFrame(index=range(len(DIGIT))), DIGITS)
    project, rng = Project.in_memory(dataset, Schema(), "auto"), np.random.default_rng(seed)
    ann, start = Commands(project, "Ann"), adjusted_rand_score(DIGIT, project.snapshot().labels)
    for step in range(6):
        pairs, same = rng.integers(len(DIGIT), size=(20_000, 2)), step % 3 != 1
        together = np.equal(*project.snapshot().labels[pairs.T])
        rows = pairs[(np.equal(*DIGIT[pairs.T]) == same) & (together != same)][0]
        if way == "pairs":
            ann.link(*project.ids[rows], same)
        else:
            for row in rows:
                ann.label([row], f"digit {DIGIT[row]}")
        assert adjusted_rand_score(DIGIT, project.snapshot().labels) > start - 0.15


@pytest.mark.parametrize("same", [True, False])
def test_a_pair_on_a_row_of_gaps_moves_that_row_alone(same):
    table = load_wine(as_frame=True).data
    table.iloc[0, 1:] = np.nan
    dataset = Dataset("wine", table)
    project = Project.in_memory(dataset, guess_schema(dataset), 3)
    before = project.snapshot().labels
    for other in np.flatnonzero((before == before[0]) != same)[1::20]:
        Commands(project, "Ann").link(*project.ids[[0, other]], same)
        after = project.snapshot().labels
        assert np.flatnonzero(after != before).tolist() == [0]
        assert (after[0] == after[other]) == same
        project.undo("Ann")


def test_pairs_still_teach_where_every_row_is_mostly_gaps():
    table = load_wine(as_frame=True).data
    table = table.where(np.random.default_rng(0).random(table.shape).argsort() < 5)
    dataset = Dataset("wine", table)
    project = Project.in_memory(dataset, guess_schema(dataset), 3)
    Commands(project, "Ann").link(*project.ids[[0, 100]], True)
    assert sorted(set(project.snapshot().taught_rows)) == [0, 100]
