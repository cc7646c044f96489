"""Clustering quality against the number of answers, beside the peers. Not a timing.

python benchmarks/quality.py DATA_FOLDER [MODE ...] [--seeds 3] [--figure docs/images/quality.png]

The folder holds the labelled sets and peers.json, the peers' recorded curves on the same matrices.
The modes are those of docs/engine.md. The figure is of the mode `suggested`.
"""

import argparse
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from measuring import print_table
from quality_sets import (
    ASKED,
    accuracy,
    curve,
    error,
    interview,
    load_small,
    load_whole,
    read_peers,
    rivals,
)
from scipy.stats import gmean

from pairloom import LocalClustering

MODES = ("suggested", "noisy", "random", "unaided", "auto", "labels", "confidence", "paper")
PAPER_ERRORS = {
    "usps3568": 0.0256,
    "usps49": 0.0335,
    "umist": 0.2139,
    "umist5": 0.0,
    "news4_rec": 0.0484,
    "news4_sci": 0.0521,
}
in_parallel = Parallel(n_jobs=-1)


def mean_curve(folder: Path, name: str, mode: str, seeds: int) -> np.ndarray:
    X, y = load_small(folder, name)
    models = [LocalClustering(random_state=seed).fit(X) for seed in range(seeds)]
    return np.mean([curve(model, y, mode, seed) for seed, model in enumerate(models)], axis=0)


def confidence_and_accuracy(folder: Path, name: str) -> tuple[float, float]:
    X, y = load_small(folder, name)
    model = LocalClustering(len(set(y))).fit(X)
    labels = next(interview(model, y, 0, 0.0, [100]))
    return float(model.confidence_.mean()), accuracy(y, labels)


def paper_error(folder: Path, name: str, seeds: int) -> float:
    X, y = load_whole(folder, name)
    models = [LocalClustering(len(set(y)), random_state=seed).fit(X) for seed in range(seeds)]
    found = [next(interview(model, y, seed, 0.0, [200])) for seed, model in enumerate(models)]
    return 1 - float(np.mean([accuracy(y, labels) for labels in found]))


def report(mode: str, ours: dict[str, np.ndarray], peers: dict) -> None:
    best = {name: min(map(error, rivals(peers[name], mode).values())) for name in ours}
    ratios = {name: best[name] / error(scores[1:]) for name, scores in ours.items()}
    rows = [
        [name, " ".join(f"{s:.3f}" for s in ours[name]), f"{ratios[name]:.2f}"] for name in ours
    ]
    summary = f"{gmean(list(ratios.values())):.2f} ({min(ratios.values()):.2f})"
    print_table([mode, "ARI by answers", "Ratio"], [*rows, ["All (worst)", "", summary]])


def draw(ours: dict[str, np.ndarray], peers: dict, path: Path) -> None:
    def peer(mode: str, name: str) -> np.ndarray:
        return np.mean([peers[each][mode][name] for each in ours], axis=0)

    everywhere = (0, *ASKED)
    unaided = np.repeat(peer("unconstrained", "UMAP+KMeans"), len(everywhere))
    lines = [
        ("Pairloom", everywhere, np.mean(list(ours.values()), axis=0), "#1f5fd6", "-o"),
        ("UMAP, then COBRAS", ASKED, peer("suggested", "UMAP+COBRAS"), "#c2570c", "-o"),
        ("Logistic regression", ASKED, peer("suggested", "Labels+logistic"), "#0f766e", "-o"),
        ("UMAP, then K-means (no answers)", everywhere, unaided, "#6b7280", "--"),
        ("A3S", ASKED, peer("suggested", "A3S"), "#9333ea", "-o"),
    ]
    figure = Figure(figsize=(8.4, 4.2), dpi=150, layout="constrained")
    axes = figure.subplots()
    ceiling = 1.0
    for label, answers, scores, colour, style in sorted(lines, key=lambda line: -line[2][-1]):
        axes.plot(answers, scores, style, color=colour, markersize=4)
        ceiling = min(scores[-1], ceiling - 0.035)  # keeps the labels apart
        axes.text(ASKED[-1] + 5, ceiling, label, color=colour, va="center")
    axes.set(xlabel="Questions answered", ylabel="Agreement with the true classes (ARI)")
    axes.set(xticks=everywhere, xlim=(-3, ASKED[-1] + 3))
    axes.set_title(f"Mean over {len(ours)} public data sets", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e5e7eb")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("modes", nargs="*", metavar="mode", help=", ".join(MODES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--figure", type=Path)
    args = parser.parse_args()
    if unknown := set(args.modes) - set(MODES):
        parser.error(f"unknown modes: {', '.join(sorted(unknown))}")
    folder, peers = args.folder, read_peers(args.folder)
    for mode in args.modes or MODES[:-1]:
        if mode == "paper":
            errors = in_parallel(delayed(paper_error)(folder, n, args.seeds) for n in PAPER_ERRORS)
            found = zip(PAPER_ERRORS.items(), errors, strict=True)
            print_table(["Set", "Paper", "Ours"], ([*row, f"{ours:.4f}"] for row, ours in found))
        elif mode == "confidence":
            both = in_parallel(delayed(confidence_and_accuracy)(folder, name) for name in peers)
            rows = [
                [n, f"{c:.2f}", f"{a:.2f}", f"{abs(c - a):.3f}"]
                for n, (c, a) in zip(peers, both, strict=True)
            ]
            print_table(["Set", "Confidence", "Accuracy", "Gap"], rows)
        else:
            curves = in_parallel(delayed(mean_curve)(folder, n, mode, args.seeds) for n in peers)
            ours = dict(zip(peers, curves, strict=True))
            report(mode, ours, peers)
            if args.figure and mode == "suggested":
                draw(ours, peers, args.figure)


if __name__ == "__main__":
    main()
