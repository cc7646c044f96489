"""A gesture against an answer: the time from the browser's mail to the reply that paints it.

python benchmarks/gestures.py --rows 100000 --clusters 150
"""

import argparse
import itertools
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs

from pairloom.data import Dataset, Role, Schema
from pairloom.project import Library, Project
from pairloom.ui.map.reply import respond
from pairloom.ui.map.session import MapSession

UIDS = itertools.count()


def measure(project: Project, y: np.ndarray, rounds: int) -> dict[str, list[tuple[float, ...]]]:
    """Return, by kind: seconds until painted, until the engine has caught up, and bytes logged."""
    session, rng, found = MapSession(), np.random.default_rng(0), defaultdict(list)

    def send(*events: dict) -> None:
        view = {"data": project.source.key, "ask": "pair"}
        posted = [event | view | {"uid": str(next(UIDS))} for event in events]
        respond(project, "Ann", session, {"project": project.id, "events": posted, "view": view})

    def timed(**event: object) -> None:
        revision, size, start = project.revision, project.path.stat().st_size, time.perf_counter()
        send(event)
        while session.busy:
            send()
        painted = time.perf_counter() - start
        project.prepare()
        settled = time.perf_counter() - start
        assert project.revision == revision + 1, session.status
        send()
        found[event["type"]].append((painted, settled, project.path.stat().st_size - size))

    def some_rows() -> dict:
        return {"kind": "rows", "rows": rng.choice(len(y), 30, replace=False).tolist()}

    project.prepare()
    send()
    for _ in range(rounds):
        for _ in range(3):
            a, b = session.interview.question.rows
            timed(type="answer", a=a, b=b, same=bool(y[a] == y[b]))
        now = project.snapshot()
        free = [cluster for cluster in now.clusters if cluster not in now.kept]
        chosen = rng.choice([each for each in free if now.sizes[each] > 100], 6, replace=False)
        first, second, third, fourth, fifth, sixth = chosen.tolist()
        timed(type="split", cluster=first)
        timed(type="merge", cluster=second, value=str(third))
        timed(
            type="move", rows={"kind": "row", "row": int(now.members(first)[0])}, value=str(fourth)
        )
        timed(type="name", cluster=fifth, value=f"Name {next(UIDS)}")
        timed(type="lock", cluster=sixth)
        timed(type="group", rows=some_rows())
        timed(type="apart", rows=some_rows(), kept=some_rows())
        timed(type="aside", rows=(aside := some_rows()))
        timed(type="restore", rows=aside)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--clusters", type=int, default=150)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    X, y = make_blobs(args.rows, 50, centers=args.clusters, cluster_std=8, random_state=0)
    # A map of its own keeps UMAP from taking a core meanwhile.
    dataset = Dataset("blobs", pd.DataFrame(X[:, :2], columns=["x", "y"]), X.astype(np.float32))
    schema = Schema({"x": Role.MAP_X, "y": Role.MAP_Y})
    with tempfile.TemporaryDirectory() as folder, closing(Library(Path(folder))) as library:
        found = measure(library.create(dataset, schema, args.clusters), y, args.rounds)
    answer = np.median(found["answer"], axis=0)[0]
    print("| Event | Painted, ms | Against an answer | Engine caught up, ms | File grew, kB |")
    print("|---|---|---|---|---|")
    for kind, runs in found.items():
        painted, settled, _ = np.median(runs, axis=0)
        grew = np.mean(runs, axis=0)[2] / 1000
        cells = [f"{painted * 1000:.0f}", f"{painted / answer:.2f}", f"{settled * 1000:.0f}"]
        print("|", " | ".join([kind, *cells, f"{grew:.1f}"]), "|")


if __name__ == "__main__":
    main()
