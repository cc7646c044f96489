"""What each part of the engine is worth, and what equation 7 does as printed. Not a timing.

python benchmarks/quality_ablation.py DATA_FOLDER

Each cell is the error without the part over the whole engine's: the geometric mean over the sets,
with one seed and up to 50 answers (400 random pairs).
"""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from joblib import Parallel, delayed
from measuring import print_table
from quality_sets import ASKED, curve, drawn_pairs, error, load_small, read_peers
from scipy.stats import gmean
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from pairloom import LocalClustering
from pairloom.cluster.reference import printed_objective, solve_printed
from pairloom.graph.views import Metric, View, build_views

MODES = ("suggested", "noisy", "random")


def plain_views(X: np.ndarray, neighbours: np.ndarray, seed: int) -> tuple[list[View], Metric]:
    views, metric = build_views(X, neighbours, seed)
    return [replace(views[0]) for _ in views], metric


def equal_weights(X: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    return np.ones(neighbours.shape, np.float32)


WITHOUT: dict[str, dict[str, object]] = {
    "nothing": {},
    "The whitened and close views": {"graph.geometry.build_views": plain_views},
    "Local ridge weights": {"graph.views.local_weights": equal_weights},
    "Answers inside the runs": {"cluster.runs.STRENGTH": (1e-9, 1e-9)},
    "Settling the cells": {"cluster.runs.SETTLE_SWEEPS": 0},
    "Runs with fewer clusters": {"cluster.runs.FEWER_SHARE": 1e-9},
    "Weighting runs by the answers": {"cluster.ensemble.TEMPER": 0},
    "Weighting runs by their cut": {"cluster.runs.CUT_WEIGHT": 0, "cluster.ensemble.RUNT_COST": 0},
    "Favouring the unaided consensus": {"cluster.consensus.INERTIA": -1e9},
    "The linear discriminant": {"cluster.classifier.MOST_WEIGHT": 0.0},
    "Questions from the runs' disagreement": {"cluster.questions.OWN_ROWS": 1e9},
    "The second ask": {"cluster.questions.SLIP_TRUST": 0},
}


def errors(folder: Path, name: str) -> np.ndarray:
    """Return one set's (parts, modes) errors."""
    X, y = load_small(folder, name)
    found = []
    for changes in WITHOUT.values():
        with ExitStack() as stack:
            for target, value in changes.items():
                stack.enter_context(patch(f"pairloom.{target}", value))
            model = LocalClustering(len(set(y))).fit(X)
            found.append([error(curve(model, y, mode, 0, ASKED[:3])[1:]) for mode in MODES])
    return np.array(found)


def printed_rows(counts: tuple[int, ...], draws: int = 5) -> Iterator[list[str]]:
    X, y = load_digits(return_X_y=True)
    model = LocalClustering(10).fit(X)
    solvers = {
        "Equation 7 as printed": lambda pairs: solve_printed(printed_objective(X, *pairs), 10),
        "LocalClustering": lambda pairs: model.update(*pairs).labels_,
    }
    for name, solve in solvers.items():
        scores = [
            [adjusted_rand_score(y, solve(drawn_pairs(y, count, seed))) for count in counts]
            for seed in range(draws)
        ]
        yield [name, *(f"{score:.3f}" for score in np.mean(scores, axis=0))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    found = np.array(Parallel(n_jobs=-1)(delayed(errors)(folder, n) for n in read_peers(folder)))
    ratios = gmean(found / found[:, :1])
    rows = [[part, *(f"{r:.2f}" for r in row)] for part, row in zip(WITHOUT, ratios, strict=True)]
    print_table(["Without", *MODES], rows[1:])
    counts = (0, 1, 5, 20, 100)
    print_table(["ARI on digits, by true random pairs", *map(str, counts)], printed_rows(counts))


if __name__ == "__main__":
    main()
