"""A split gives two halves worth having."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from pairloom.data import Dataset, Schema
from pairloom.project import Commands, Project


def test_a_split_does_not_just_shave_off_a_few_strays():
    X, y = make_blobs([150, 150, 3], centers=[[0, 0], [6, 0], [0, 60]], random_state=0)
    project = Project.in_memory(
        Dataset("strays", pd.DataFrame(index=range(303)), X), Schema(scaling="together"), 1
    )
    Commands(project, "Ann").split(0)
    labels = project.snapshot().labels
    assert adjusted_rand_score(y[y < 2], labels[y < 2]) > 0.9
    assert np.isin(labels, [0, 1]).all()
