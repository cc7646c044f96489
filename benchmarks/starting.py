"""What is paid once a process: the first launch, and the command line on a very wide table.

    python benchmarks/starting.py [--runs 3]

The first launch runs from the command to the final map of the digits, with nothing compiled. Its
baseline is a script that maps them with umap-learn, from the same cold start.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import measuring
import numpy as np
import pandas as pd

from clicker import Clicker
from harness import PAIRLOOM, Server, chromium, visitor

SCRIPT = """
from sklearn.datasets import load_digits
from umap import UMAP
UMAP(compatibility_layout=False).fit(load_digits().data)
"""


def command_seconds(*command: object, **env: str) -> float:
    words = list(map(str, command))
    return measuring.seconds(
        lambda: subprocess.run(words, env=os.environ | env, check=True, capture_output=True)
    )


def first_launch(folder: Path) -> list[list[float]]:
    with chromium() as browser, visitor(browser) as page:

        def launch() -> None:
            with Server(folder, env={"NUMBA_CACHE_DIR": str(folder / "ours")}) as server:
                Clicker(page).open(f"{server.url}/?example=digits").wait_for_final_map()

        ours = measuring.seconds(launch)
    return [
        [ours],
        [command_seconds(sys.executable, "-c", SCRIPT, NUMBA_CACHE_DIR=str(folder / "theirs"))],
    ]


def wide_table(folder: Path, runs: int) -> list[list[float]]:
    X, table, array = measuring.mixture(400, 4, 15_000)[0], folder / "x.csv", folder / "x.npy"
    pd.DataFrame(X).add_prefix("x").to_csv(table, index=False)
    np.save(array, X)

    def cluster(path: Path) -> float:
        return command_seconds(
            *PAIRLOOM, "cluster", path, "--clusters", 4, "--out", folder / "out.csv"
        )

    times = [
        (cluster(table), cluster(array) + measuring.seconds(lambda: pd.read_csv(table)))
        for _ in range(runs)
    ]
    return np.transpose(times).tolist()


def rows(folder: Path, runs: int) -> Iterator[list[str]]:
    for name, (ours, baseline) in {
        "First launch, beside a umap-learn script": first_launch(folder),
        "A 400 x 15,000 CSV, beside the same from .npy plus read_csv": wide_table(folder, runs),
    }.items():
        ratio = np.median(ours) / np.median(baseline)
        yield [name, measuring.spread(ours), measuring.spread(baseline), f"{ratio:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        header = ["Work", "Ours", "Baseline", "Ours over it"]
        measuring.print_table(header, rows(Path(folder), runs))


if __name__ == "__main__":
    main()
