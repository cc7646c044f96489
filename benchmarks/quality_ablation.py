"""What each part of the engine is worth, and what equation 7 does as printed. Not a timing.

python benchmarks/quality_ablation.py DATA_FOLDER [DATA_FOLDER ...]

Each cell is the error without the part over the whole engine's: the geometric mean over the sets,
with one seed and up to 25 answers. Sets of over 1,200 rows are left out, for time.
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
from pairloom.graph.views import Metric, View, build_views

MODES, SEED, MOST_ROWS = ("noisy", "labels"), 1, 1200


def plain_views(X: np.ndarray, seed: int) -> tuple[list[View], Metric]:
    views, metric = build_views(X, seed)
    return [replace(views[0]) for _ in views], metric


WITHOUT: dict[str, dict[str, object]] = {
    "nothing": {},
    "The whitened and close views": {"graph.geometry.build_views": plain_views},
    "Answers inside the runs": {"cluster.runs.STRENGTH": (1e-9, 1e-9)},
    "Runs for uneven classes": {"cluster.runs.FEWER_SHARE": 1e-9},
    "Rival groupings": {"cluster.ensemble.RIVAL_ODDS": -1e9, "cluster.ensemble.PLAIN_ODDS": -1e9},
    "The linear discriminant": {"cluster.discriminant.LINEAR_WEIGHT": 0.0},
    "The learner": {"cluster.teaching.LEAST_SURENESS": 2},
    "Learning the blocks' weights": {"cluster.learner.STEPS": 0},
    "Letting unnamed clusters go": {"cluster.teaching.OPENNESS_POWER": 0},
    "Questions from the runs' disagreement": {"cluster.questions.ANSWER_NOISE": 1e9},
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
            model = LocalClustering(len(set(y)), random_state=SEED).fit(X)
            found.append([error(curve(model, y, mode, SEED, ASKED[:2])[1:]) for mode in MODES])
    return np.array(found)


def printed_rows(counts: tuple[int, ...], draws: int = 3) -> Iterator[list[str]]:
    X, y = load_digits(return_X_y=True)
    model = LocalClustering(10).fit(X)
    for method in ("paper", "default"):
        model.update(method=method)
        scores = [
            [
                adjusted_rand_score(y, model.update(*drawn_pairs(y, count, seed)).labels_)
                for count in counts
            ]
            for seed in range(draws)
        ]
        yield [method, *(f"{score:.3f}" for score in np.mean(scores, axis=0))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    sets = [(folder, name) for folder in parser.parse_args().folders for name in read_peers(folder)]
    sets = [each for each in sets if len(load_small(*each)[1]) <= MOST_ROWS]
    found = np.array(Parallel(n_jobs=-1)(delayed(errors)(*each) for each in sets))
    ratios = gmean(found / found[:, :1])
    rows = [[part, *(f"{r:.2f}" for r in row)] for part, row in zip(WITHOUT, ratios, strict=True)]
    print_table([f"Without ({len(sets)} sets)", *MODES], rows[1:])
    counts = (0, 1, 5, 20, 100)
    print_table(["ARI on digits, by true random pairs", *map(str, counts)], printed_rows(counts))


if __name__ == "__main__":
    main()
