"""How reading, fitting, updating and exporting grow with the rows, on synthetic CSV files.

    python benchmarks/scaling.py [--up-to ROWS]

Each stage runs in a new process. Its memory is the peak of its first run, above what the process
held before. Times are medians of the later runs, with the 95th percentile in brackets; a stage
that takes over ten seconds is run once.
"""

import argparse
import pickle
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from measuring import PeakMemory, megabytes, mixture, print_table, seconds, spread, true_pairs
from pyarrow import csv

from pairloom.data import guess_schema, read_dataset
from pairloom.exchange.rows import labelled_rows, write_rows
from pairloom.project import Clustering, Snapshot
from pairloom.project.derived import ProjectModel
from pairloom.project.partition import Partition
from pairloom.project.settling import settle
from pairloom.project.source import Source
from pairloom.project.state import State

PAIRS = (0, 200, 5000)
STAGES = ("read", "fit", "export")


class Case(NamedTuple):
    kind: str
    n_clusters: int
    n: int

    def path(self, folder: Path, suffix: str) -> Path:
        return folder / f"{self.kind}-{self.n_clusters}-{self.n}.{suffix}"


CASES = [Case("numbers", 10, n) for n in (2000, 20_000, 10_000, 100_000, 1_000_000)]
CASES += [Case("numbers", k, n) for k in (3, 150) for n in (10_000, 100_000)]
CASES += [Case("text", 20, n) for n in (10_000, 100_000)]
SMALL = Case("numbers", 3, 13_000)
"""Run first, so that no measured run has to compile."""


def write_file(case: Case, folder: Path) -> None:
    X, y = mixture(case.n, case.n_clusters)
    columns = {f"x{i}": column.round(3) for i, column in enumerate(X.T)}
    if case.kind == "text":
        rng = np.random.default_rng(0)
        vocabulary = np.array(["".join(w) for w in rng.choice(list("abcdefghik"), (20_000, 6))])
        topical = y[:, None] * 500 * (rng.random((case.n, 20)) < 0.5)
        words = vocabulary[(rng.zipf(1.3, (case.n, 20)) + topical) % len(vocabulary)]
        columns = {"message": np.array([" ".join(row) for row in words])}
    ids = np.char.add("row-", np.arange(case.n).astype(str))
    csv.write_csv(pa.table({"id": ids, **columns}), case.path(folder, "csv"))
    np.save(case.path(folder, "npy"), y)


def read(case: Case, folder: Path) -> Source:
    dataset = read_dataset(case.path(folder, "csv"))
    source = Source.new(dataset, guess_schema(dataset))
    source.features()
    return source


def prepare(stage: str, case: Case, folder: Path) -> Callable[[], object]:
    """The stage's work, given what the stage before it left on disk."""
    if stage == "read":
        return lambda: read(case, folder)
    source = pickle.loads(case.path(folder, "read").read_bytes())
    if stage == "fit":
        return lambda: ProjectModel(case.n_clusters).fit(source.features().matrix)
    model = pickle.loads(case.path(folder, "fit").read_bytes())
    model.blank_ = np.flatnonzero(source.features().blank)
    snapshot = Snapshot(*settle(Clustering(0, source, State(case.n_clusters), Partition()), model))

    def export() -> None:
        rows = labelled_rows(source.dataset, source.ids, snapshot)
        with case.path(folder, "out").open("wb") as file:
            write_rows(rows, source.dataset, source.schema, file, "csv")

    return export


def measure(stage: str, case: Case, folder: Path) -> tuple[list[float], int]:
    work, results = prepare(stage, case, folder), []
    with PeakMemory(every=0.005) as memory:
        first = seconds(lambda: results.append(work()))
    case.path(folder, stage).write_bytes(pickle.dumps(results.pop(), pickle.HIGHEST_PROTOCOL))
    times = [first] if first > 10 else []
    while len(times) < 5 and sum(times) < 1:
        times.append(seconds(work))
    return times, memory.peak - memory.start


def measure_updates(case: Case, folder: Path) -> list[list[float]]:
    """For each number of pairs, the times of `update` plus `suggest` on different pairs."""
    model, y = (
        pickle.loads(case.path(folder, "fit").read_bytes()),
        np.load(case.path(folder, "npy")),
    )
    model.update(*true_pairs(y, 20)).suggest(1)
    found = []
    for count in PAIRS:
        times: list[float] = []
        while len(times) < 3 or (len(times) < 20 and sum(times) < 1):
            pairs = true_pairs(y, count, seed=len(times))
            times.append(seconds(lambda pairs=pairs: model.update(*pairs).suggest(1)))
        found.append(times)
    return found


def rows(cases: list[Case], folder: Path) -> Iterator[list[str]]:
    seen: dict[tuple[Case, int], float] = {}

    def cell(case: Case, column: int, value: float, text: str) -> str:
        seen[case, column] = value
        tenth = seen.get((case._replace(n=case.n // 10), column))
        return f"{text}, {value / tenth:.1f}x" if tenth else text

    write_file(SMALL, folder)
    for stage in STAGES:
        measure(stage, SMALL, folder)
    for case in cases:
        write_file(case, folder)
        figures = []
        for stage in STAGES:
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                times, size = pool.submit(measure, stage, case, folder).result()
            figures += [(np.median(times), spread(times)), (size, megabytes(size))]
        figures += [(np.median(t), spread(t)) for t in measure_updates(case, folder)]
        cells = [cell(case, column, *figure) for column, figure in enumerate(figures)]
        yield [f"{case.n:,}", f"{case.kind}, {case.n_clusters} clusters", *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--up-to", type=int, default=1_000_000, metavar="ROWS")
    most = parser.parse_args().up_to
    header = ["Rows", "Data", *(word for stage in STAGES for word in (stage.title(), "Memory"))]
    header += [f"Update, {count:,} pairs" for count in PAIRS]
    print("A factor compares a figure with that for a tenth of the rows.")
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, rows([case for case in CASES if case.n <= most], Path(folder)))


if __name__ == "__main__":
    main()
