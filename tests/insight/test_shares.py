import io

import pandas as pd
import pytest

from pairloom.exchange.rows import export_clusters
from pairloom.insight.clusters import describe_clusters
from pairloom.insight.shares import percent
from pairloom.project import Commands


def test_cards_and_the_export_give_one_share_which_leaves_out_rows_set_aside(birds):
    Commands(birds, "ann").set_aside(range(10))
    export_clusters(birds, file := io.BytesIO())
    exported = pd.read_csv(io.BytesIO(file.getvalue())).set_index("cluster")["share"]
    on_cards = {each.cluster + 1: each.share for each in describe_clusters(birds)}
    assert sorted(on_cards.values()) == [20 / 80, 30 / 80, 30 / 80]
    assert exported.to_dict() == pytest.approx(on_cards)


def test_only_nothing_is_0_percent_and_only_everything_100():
    shown = ["0%", "under 1%", "50%", "over 99%", "100%"]
    assert [percent(share) for share in (0, 0.004, 0.5, 0.996, 1)] == shown
