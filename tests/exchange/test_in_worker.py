"""A long export is made outside the server."""

import io
from contextlib import closing
from functools import partial

import pandas as pd

from pairloom.data import load_example
from pairloom.exchange.in_worker import reopening, write_in_worker
from pairloom.exchange.rows import export_rows
from pairloom.project import Commands, Library


def test_a_worker_writes_what_the_server_would_with_the_latest_click(home):
    write, here, there = partial(export_rows, kind="xlsx"), io.BytesIO(), io.BytesIO()
    read = partial(pd.read_excel, engine="calamine")
    with closing(Library(home)) as library:
        project = library.create(*load_example("wine"), 3)
        Commands(project, "Ann").label([0, 170], "odd")
        write_in_worker(reopening(library, project, write), there)
        write(project, here)
    pd.testing.assert_frame_equal(rows := read(there), read(here))
    assert rows["cluster_name"][170] == "odd"
