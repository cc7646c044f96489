"""CPU time and bytes of the server's replies on the Rows and Review pages.

python benchmarks/sheets.py --rows 100000
"""

import argparse
import json
import logging
import time
import uuid

import numpy as np
import pandas as pd

from pairloom.data import Dataset, Role, Schema
from pairloom.project import Project
from pairloom.ui.review_page.page import ReviewPage
from pairloom.ui.row_browser.page import RowsPage
from pairloom.ui.sheet.exchange import Exchange


def make_project(n_rows):
    """Twenty overlapping kinds, with eight numbers, a site and a remark."""
    rng = np.random.default_rng(0)
    points = 2 * rng.normal(size=(20, 8))[rng.integers(20, size=n_rows)]
    table = pd.DataFrame(points + rng.normal(size=points.shape)).add_prefix("x")
    roles = dict.fromkeys(table, Role.NUMBER) | dict.fromkeys(["site", "remark"], Role.DISPLAY)
    table["site"] = "site " + pd.Series(rng.integers(12, size=n_rows)).astype("str")
    table["remark"] = "Seen at dusk near post " + pd.Series(rng.permutation(n_rows)).astype("str")
    return Project.in_memory(Dataset("kinds", table), Schema(roles), 20)


def visit(project, page):
    """Return a function that sends one message as the browser would, and reports on the reply."""
    exchange, mail = Exchange(project.id, "sheet", page), {"project": project.id, "view": {}}

    def send(step, event=None, **view):
        mail["view"] = mail["view"] | view
        mail["events"] = [event | {"uid": uuid.uuid4().hex, "data": mail["data"]}] if event else []
        start = time.process_time()
        reply = exchange.respond(project, "expert", mail)
        seconds = time.process_time() - start
        print(f"{step:32}{seconds * 1000:8.0f} ms{len(json.dumps(reply)) / 1000:8.1f} kB")
        mail.update(data=reply["data"], have=dict(reply["versions"]), view=reply["view"])
        return reply

    return send


def main():
    logging.disable(logging.WARNING)  # Streamlit warns whenever its session state is used bare
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    project = make_project(parser.parse_args().rows)
    project.snapshot()

    send = visit(project, RowsPage())
    send("Rows: open")
    send("Rows: poll")
    send("Rows: next page", page=1)
    send("Rows: tick a row", {"type": "select", "rows": [130], "on": True})
    send("Rows: sort by a number", sort="column:x0")
    send("Rows: sort by a text", sort="column:remark")
    send("Rows: filter by a range", filtered=["x1"], **{"low:column:x1": 0})
    send("Rows: more like this", sort="", like=[130])
    view = send("Rows: search two words", like=[], words="dusk 77")["view"]
    send("Rows: select all", {"type": "select-all", "view": view})

    send = visit(project, ReviewPage())
    cluster = send("Review: open")["facts"]["cluster"]
    send("Review: settle")
    send("Review: poll")
    send("Review: next page", page=1)
    strangers = project.snapshot().members(cluster)[:20].tolist()
    event = {"type": "review", "cluster": cluster, "name": "first", "lock": True, "moves": []}
    send("Review: sign off, and next", event | {"strangers": strangers}, onward=True)


if __name__ == "__main__":
    main()
