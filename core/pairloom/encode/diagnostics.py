"""Evidence on an encoding, from labels or from the expert's pairs."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pairloom.encode.alc import Curve, area
from pairloom.encode.ensemble_scores import purity, separation
from pairloom.encode.labels import Labels
from pairloom.encode.summary import Growth, PairEvidence, SingleRun, Summary
from pairloom.encode.verdict import verdict
from pairloom.numeric.progress import Progress

RUN_COUNTS = (1, 2, 5, 10, 20, 40, 60, 80, 100, 200, 500)
SETTLED = 0.01
ROW_NOISE = 0.3
"""A gap in ALC varies by about this over the root of the rows, with which rows have labels."""
MAX_SINGLE_RUNS = 100
MIN_PAIRS = 5  # of each kind


def against_labels(summary: Summary, labels: Labels, curves: Mapping[str, Curve]) -> Summary:
    """Add the verdict, the learning curves and the ALC of each class."""
    exam = labels.exam
    ceiling, row_noise = float(area(exam.ceiling())), ROW_NOISE / len(labels.rows) ** 0.5
    outcome, words = verdict(
        "a classifier",
        f"learning {labels.title} from a few {'examples' if labels.own else 'labelled rows'}",
        f"chance is 0; the ceiling is {ceiling:.2f}",
        {name: curve.alc for name, curve in curves.items()},
        lambda first, second: np.hypot(curves[first].alc_error(curves[second]), row_noise),
    )
    by_class = {
        name: np.broadcast_to(area(curve.task_aucs), len(exam.names))
        for name, curve in curves.items()
    }
    sizes = np.bincount(exam.classes)
    return replace(
        summary,
        outcome=outcome,
        verdict=words,
        label_column=None if labels.own else labels.column,
        own_labels=labels.column if labels.own else None,
        scored_rows=len(labels.rows),
        sizes=exam.sizes,
        ceiling={"alc": ceiling, "auc": exam.ceiling().tolist()},
        scores=[
            {
                "name": name,
                "alc": curve.alc,
                "error": curve.alc_error(),
                "auc": curve.auc.tolist(),
                "auc_error": curve.auc_error.tolist(),
            }
            for name, curve in curves.items()
        ],
        classes=[
            {
                "name": labels.names[exam.names[task]],
                "rows": int(sizes[task]),
                "alc": {name: float(alcs[task]) for name, alcs in by_class.items()},
            }
            for task in np.argsort(exam.names)
        ],
    )


def run_by_run(
    summary: Summary,
    labels: Labels,
    runs: np.ndarray,
    errors: np.ndarray,
    whole: Curve,
    progress: Progress,
) -> Summary:
    """Add the ALC as runs are added, and the error, purity and ALC of single runs."""
    counts = [count for count in RUN_COUNTS if count < len(runs)]
    curves, singles = list[Curve](), list[SingleRun]()
    for count in counts:
        progress(len(curves) / len(counts) / 2, "Scoring fewer runs")
        curves.append(labels.score_runs(runs[:count]))
    for t, run in enumerate(runs[:MAX_SINGLE_RUNS]):
        progress(0.5 + t / min(len(runs), MAX_SINGLE_RUNS) / 2, "Scoring each run on its own")
        singles.append(
            {
                "run": t + 1,
                "error": float(errors[t]),
                "purity": purity(run[labels.rows], labels.classes),
                "alc": labels.score_runs(run[None]).alc,
            }
        )
    growth: list[Growth] = [
        {"runs": count, "alc": curve.alc, "error": curve.alc_error()}
        for count, curve in zip([*counts, len(runs)], [*curves, whole], strict=True)
    ]
    unsettled = [i for i, step in enumerate(growth) if abs(step["alc"] - whole.alc) > SETTLED]
    settles = growth[max(unsettled, default=-1) + 1]["runs"]
    return replace(summary, growth=growth, settles=settles, single_runs=singles)


def enough_pairs(same: np.ndarray) -> bool:
    return min(same.sum(), (~same).sum()) >= MIN_PAIRS


def against_pairs(similarities: Mapping[str, np.ndarray], same: np.ndarray) -> PairEvidence:
    """Return how well each measure of similarity puts must-links above cannot-links."""
    found = {name: separation(values, same) for name, values in similarities.items()}
    must, cannot = int(same.sum()), int((~same).sum())
    outcome, words = verdict(
        "to tell your pairs apart",
        f"telling {must:,} of your must-links from {cannot:,} of your cannot-links",
        "chance is 0.5",
        {name: auc for name, (auc, _) in found.items()},
        lambda first, second: float(np.linalg.norm(found[first][1] - found[second][1])),
    )
    return {
        "outcome": outcome,
        "verdict": words,
        "scores": [
            {"name": name, "auc": auc, "error": float(np.linalg.norm(parts))}
            for name, (auc, parts) in found.items()
        ],
    }
