"""How often the accuracy check's 95% interval covers the true figure, with a simulated expert.

python benchmarks/audit.py DATA_FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from pairloom.data import Dataset, Role, Schema
from pairloom.insight.accuracy import estimate_accuracy, sample_pairs
from pairloom.insight.audit import AUDIT_SIZE
from pairloom.project import Commands, Project, Snapshot
from pairloom.project.overlap import overlap

SETS = ("digits", "yeast", "segment", "isolet1", "banking77")
ANSWERS = 50
# The hesitant expert is unsure far more often where the clusters are wrong.
UNSURE_IF_WRONG, UNSURE_IF_RIGHT = 0.4, 0.05


def open_set(folder: Path, name: str) -> tuple[Project, np.ndarray]:
    if (texts := folder / f"{name}.csv.gz").exists():
        table = pd.read_csv(texts, keep_default_na=False)
        classes = pd.factorize(table["label"])[0]
        dataset, schema = Dataset(name, table[["text"]]), Schema({"text": Role.TEXT})
    else:
        stored = np.load(folder / f"{name}.npz")
        classes = pd.factorize(stored["y"])[0]
        dataset = Dataset(name, pd.DataFrame(index=range(len(classes))), stored["X"].astype(float))
        schema = Schema()
    return Project.in_memory(dataset, schema, int(classes.max()) + 1), classes


def answer_questions(project: Project, classes: np.ndarray, count: int) -> None:
    for _ in range(count):
        if question := project.snapshot().question:
            a, b = project.ids[list(question)]
            same = bool(classes[question[0]] == classes[question[1]])
            Commands(project, "simulated").answer(a, b, same)


def true_figure(snapshot: Snapshot, classes: np.ndarray) -> float:
    """What the check estimates, counted over every row instead of sampled."""
    labels, counts = snapshot.labels, overlap(snapshot.labels, classes)
    sizes = counts.sum(axis=1)
    rivals = snapshot.runner_up
    apart = 1 - counts[rivals, classes] / sizes[rivals]
    rows = sizes[labels] > 1
    together = (counts[labels, classes][rows] - 1) / (sizes[labels][rows] - 1)
    return float(together.mean() + apart.mean()) / 2


def simulate(snapshot: Snapshot, classes: np.ndarray, runs: int) -> list[str]:
    """Return the true figure, the mean estimate and width, and the coverage for each expert."""
    rng, labels = np.random.default_rng(0), snapshot.labels
    sure, hesitant = [], []
    for _ in range(runs):
        a, b = sample_pairs(labels, snapshot.runner_up, AUDIT_SIZE, rng).T
        together, same = labels[a] == labels[b], classes[a] == classes[b]
        unsure = rng.random(len(a)) < np.where(together == same, UNSURE_IF_RIGHT, UNSURE_IF_WRONG)
        replies = [None if skip else reply for skip, reply in zip(unsure, same, strict=True)]
        sure.append(estimate_accuracy(zip(together, same, strict=True)))
        hesitant.append(estimate_accuracy(zip(together, replies, strict=True)))
    truth = true_figure(snapshot, classes)
    figures = [
        truth,
        np.mean([each.right / each.total for each in sure]),
        np.mean([each.high - each.low for each in sure]),
        *(np.mean([each.low <= truth <= each.high for each in run]) for run in (sure, hesitant)),
    ]
    return [f"{figure:.1%}" for figure in figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--runs", type=int, default=1000, help="checks simulated per clustering")
    args = parser.parse_args()
    print(
        "| Data | Clusters | Answers | True figure | Mean estimate | Mean width | Coverage"
        " | Coverage, hesitant |\n|---|" + "--:|" * 7
    )
    for name in SETS:
        project, classes = open_set(args.data_folder, name)
        for count in (0, ANSWERS):
            answer_questions(project, classes, count)
            snapshot = project.snapshot()
            cells = [name, len(snapshot.sizes), count, *simulate(snapshot, classes, args.runs)]
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
