"""Only what was worked on inside a cluster comes back as a part of it."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from pairloom.data import Dataset, Schema
from pairloom.project import Commands, Library
from pairloom.project.inside import bring_back, look_inside

PIXELS, DIGIT = (each[:200] for each in load_digits(return_X_y=True))


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with closing(Library(tmp_path_factory.mktemp("library"))) as library:
        yield library


class Opened:
    """The larger of two clusters of digits, which holds several kinds."""

    def __init__(self, library, prepare=lambda do, cluster: None):
        dataset = Dataset("digits", pd.DataFrame(index=range(len(DIGIT))), PIXELS)
        self.library, self.whole = library, library.create(dataset, Schema(), 2)
        sizes = self.whole.snapshot().sizes
        self.cluster = max(sizes, key=sizes.get)
        prepare(Commands(self.whole, "ann"), self.cluster)
        self.rows = self.whole.snapshot().members(self.cluster)
        self.inner = look_inside(library, self.whole, [self.cluster])
        assert len(self.inner.snapshot().sizes) > 3
        self.do, self.digit = Commands(self.inner, "ann"), DIGIT[self.rows]

    def label(self, rank, name):
        """Label the rows of the digit that is that common here, and return a few of them."""
        rows = np.flatnonzero(self.digit == np.argsort(-np.bincount(self.digit))[rank])
        self.do.label(rows[:2], name)
        return self.rows[rows[:2]]

    def back(self):
        bring_back(self.library, self.whole, self.inner.id, "ann")
        return self.whole.snapshot()


def test_setting_a_row_aside_inside_divides_nothing(library):
    opened = Opened(library)
    opened.do.set_aside([0])
    now = opened.back()
    assert (now.members(opened.cluster) == opened.rows[1:]).all()
    assert (now.n_clusters, len(now.sizes), now.kept, now.themes) == (2, 2, [], {})


def test_the_rest_stays_the_named_cluster_however_many_parts_leave_it(library):
    opened = Opened(library, lambda do, cluster: do.name(cluster, "Round"))
    for count, name in enumerate(["first", "second"]):
        labelled, now = opened.label(count, name), opened.back()
        assert now.name_at(labelled[0]) == f"Round: {name}"
        assert now.names[opened.cluster] == "Round" == now.themes[opened.cluster]
        assert now.n_clusters == len(now.sizes) == count + 3


def test_a_fixed_number_grows_only_by_the_kinds_that_were_named(library):
    opened = Opened(library)
    labelled = [opened.label(rank, f"kind {rank}") for rank in range(2)]
    now = opened.back()
    assert now.n_clusters == len(now.sizes) == 3
    assert {now.name_at(row) for row in opened.rows} == {"kind 0", "kind 1"}
    assert [now.name_at(rows[0]) for rows in labelled] == ["kind 0", "kind 1"]
    third, now = opened.label(2, "kind 2"), opened.back()
    assert sorted(now.names.values()) == ["kind 0", "kind 1", "kind 2"]
    assert now.name_at(third[0]) == "kind 2"
