"""Random sequences of every command, on real data with 3 and with 60 clusters."""

import pytest
from sklearn.datasets import load_digits, load_wine

from walks import Walk


def table_of(load):
    table = load(as_frame=True).frame.rename(columns={"target": "truth"})
    return table.assign(id=[f"row {7 * row}" for row in range(len(table))])


@pytest.mark.parametrize(("seed", "clusters"), [(0, 3), (1, 3), (2, "auto"), (3, "auto")])
def test_work_stays_done_with_3_clusters(seed, clusters):
    table = table_of(load_wine)
    walk = Walk(table, list(table)[:13], seed, clusters=clusters, ignore="truth")
    assert len(walk.run(70)) > 15


def test_work_stays_done_with_60_clusters():
    table = table_of(load_digits)[:900]
    walk = Walk(table, list(table)[:64], 0, clusters=60, ignore="truth")
    assert len(walk.run(60)) > 15
