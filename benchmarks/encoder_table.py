"""The paper's raw / PCA / encoder table on stand-in data, and what pairs add. Not a timing.

python benchmarks/encoder_table.py DATA_FOLDER

Needs mnist10k.npz, covertype15k.npz, cifar4k.npz (`X`, `y`) and reuters_r8.csv.gz (text, label).
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import print_table
from sklearn.feature_extraction.text import CountVectorizer

from pairloom import StochasticKMeansEncoder
from pairloom.encode.alc import Exam, area
from pairloom.encode.preparation import Preparation
from pairloom.encode.recipes import RECIPES, settings_for
from pairloom.numeric.blocks import Matrix

# Our set, the paper's, the paper's encoder for it, and the paper's PCA for it.
STAND_INS = [
    ("mnist10k", "ULE", {"n_clusters": 4, "n_components": 50}, {"n_components": 50}),
    (
        "covertype15k",
        "SYLVESTER",
        RECIPES["measurements"].parameters,
        {"n_components": 7, "pca": "correlation", "component_scaling": "standardised"},
    ),
    ("cifar4k", "RITA", RECIPES["images"].parameters, {"n_components": 50}),
    ("reuters_r8", "TERRY", RECIPES["text"].parameters, {"n_components": 5}),
]
PAIRS = 50  # of each kind


def load(folder: Path, name: str) -> tuple[Matrix, np.ndarray]:
    if name == "reuters_r8":
        table = pd.read_csv(folder / f"{name}.csv.gz", keep_default_na=False)
        return CountVectorizer(min_df=2).fit_transform(table["text"]), table["label"].to_numpy()
    stored = np.load(folder / f"{name}.npz")
    kept = np.isin(stored["y"], [0, 2, 4, 6]) if name == "mnist10k" else slice(None)
    return stored["X"][kept], stored["y"][kept]


def papers_table(folder: Path) -> Iterator[list[str]]:
    for name, original, recipe, pca in STAND_INS:
        X, y = load(folder, name)
        exam, clusters = Exam.of(y), recipe["n_clusters"]
        codes = StochasticKMeansEncoder(**recipe).fit_transform(X)
        spare = {"n_clusters": settings_for("general", X, len(exam.names))["n_clusters"]}
        scores = [
            exam.curve(X).alc,
            exam.curve(Preparation.fit(X, pca, 0).apply(X)).alc,
            np.mean(
                [exam.curve(codes[:, t * clusters : (t + 1) * clusters]).alc for t in range(20)]
            ),
            exam.curve(codes).alc,
            exam.curve(StochasticKMeansEncoder(**recipe | spare).fit_transform(X)).alc,
            area(exam.ceiling()),
        ]
        yield [name, original, str(len(exam.names)), *(f"{score:.3f}" for score in scores)]


def with_pairs(folder: Path) -> Iterator[list[str]]:
    """Synthetic pairs from the true classes; scores on the rows that none of them touches."""
    for name, _, recipe, _ in STAND_INS:
        X, y = load(folder, name)
        pairs = np.random.default_rng(0).permutation(len(y))[: len(y) // 2 * 2].reshape(-1, 2)
        same = y[pairs[:, 0]] == y[pairs[:, 1]]
        must, cannot = pairs[same][:PAIRS], pairs[~same][:PAIRS]
        others = np.setdiff1d(np.arange(len(y)), [must, cannot])
        exam = Exam.of(y[others])
        spare = {"n_clusters": settings_for("general", X, len(exam.names))["n_clusters"]}
        encoder = StochasticKMeansEncoder(**recipe | spare)
        both = (
            encoder.fit_transform(X),
            encoder.fit_transform(X, must_link=must, cannot_link=cannot),
        )
        yield [name, *(f"{exam.curve(codes[others]).alc:.3f}" for codes in both)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    header = ["Stand-in", "For", "Classes", "Raw", "PCA", "One run", "Encoder", "K = classes + 2"]
    print_table([*header, "Ceiling"], papers_table(folder))
    print_table(["Stand-in", "Without pairs", f"With {2 * PAIRS} pairs"], with_pairs(folder))


if __name__ == "__main__":
    main()
