"""What the pages say and offer, apart from how they draw it."""

import numpy as np
import pandas as pd
import pytest

from pairloom.data import AmbiguousFileError, Dataset, load_example
from pairloom.data.readers.transposing import transposed_if_asked
from pairloom.encode.study import Plan
from pairloom.insight.own_labels import Own, own_labels, with_learned
from pairloom.insight.suggested_names import suggested_names
from pairloom.project import Commands, Project
from pairloom.ui.encoder.answers import respected_pairs
from pairloom.ui.row_html import row_chip
from pairloom.ui.text import for_browser


@pytest.fixture
def wine():
    return Project.in_memory(*load_example("wine"), 3)


def test_the_browser_is_not_told_the_command_lines_options():
    table = pd.DataFrame({"gene": [f"ENSG{n:011}" for n in range(50)]} | dict.fromkeys("abc", "1"))
    [note] = transposed_if_asked(Dataset("genes", table.astype("str")), None).notes
    error = AmbiguousFileError("It could be either.", "decimal", "point or --decimal comma")
    assert for_browser(note).endswith("turn the table.")
    assert for_browser(error).endswith("under Reading options.")


def test_a_pairs_row_shows_the_name_suggested_for_its_cluster(wine):
    now = wine.snapshot()
    assert f"<em>{suggested_names(now)[now.labels[0]]}</em>" in row_chip(wine, now, now.ids[0], 0)


def test_the_encoder_can_respect_labels_but_not_those_that_it_is_checked_against(wine):
    assert respected_pairs(wine.snapshot(), None) is None
    truth, rows = wine.source.truth, np.arange(0, 178, 6)
    for kind in range(3):
        Commands(wine, "ann").label(rows[truth[rows] == kind], f"kind {kind}")
    now = wine.snapshot()
    pairs = respected_pairs(now, None)
    assert pairs.rows.tolist() == rows.tolist() and len(pairs.apart) == 3
    assert (pairs.same == np.equal(*truth[pairs.pairs.T])).all()
    own = own_labels(now, Own.PLACED)
    scored = with_learned(Plan("general", {}, own), now).labels.rows
    assert sorted([*scored, *respected_pairs(now, own).rows]) == rows.tolist()
