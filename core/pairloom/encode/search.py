"""Choose a recipe, its components and its clusters by ALC, where the paper tuned by hand."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pairloom.encode.encoder import StochasticKMeansEncoder
from pairloom.encode.labels import Labels, sample_rows
from pairloom.encode.preparation import Preparation
from pairloom.encode.recipes import RECIPES, SPARE_CLUSTERS, describe, settings_for
from pairloom.encode.summary import SearchTrial
from pairloom.errors import InputError
from pairloom.numeric.blocks import Matrix
from pairloom.numeric.progress import Progress

COMPONENTS = (5, 15, 50, 100)
RUNS, REPEATS, SCORED_ROWS, OTHER_ROWS = 20, 100, 1500, 2500


class Trial(NamedTuple):
    alc: float
    recipe: str
    parameters: dict[str, Any]

    @property
    def listed(self) -> SearchTrial:
        return {
            "recipe": RECIPES[self.recipe].title,
            "steps": describe(self.parameters),
            "clusters": self.parameters["n_clusters"],
            "alc": self.alc,
        }


def search(
    X: Matrix, labels: Labels, recipe: str, given: dict[str, Any], progress: Progress
) -> tuple[list[Trial], dict[str, Any]]:
    """Return the encoders tried, best first, and the best principal components on their own.

    The `given` parameters are among those tried. Each trial is short and sees a sample of the rows.
    """
    labels = labels.sample(SCORED_ROWS)
    rows = np.union1d(labels.rows, sample_rows(X.shape[0], OTHER_ROWS, labels.seed))
    X = X[rows]
    labels = replace(
        labels, rows=np.searchsorted(rows, labels.rows), repeats=min(labels.repeats, REPEATS)
    )
    n_classes = len(labels.exam.names)
    counts = sorted({n_classes, n_classes + SPARE_CLUSTERS, 2 * n_classes + 1, given["n_clusters"]})

    spaces = {describe(given): (recipe, given)}
    for name, preset in RECIPES.items():
        for size in COMPONENTS if "n_components" in preset.parameters else [None]:
            space = settings_for(name, X, n_classes) | {
                "n_components": size and min(size, *X.shape)
            }
            spaces.setdefault(describe(space), (name, space | {"n_runs": given["n_runs"]}))

    trials, components, refusal = [], [], None
    for done, (words, (name, space)) in enumerate(spaces.items()):
        progress(done / len(spaces), f"Trying {words}")
        prepared, remaining = X, space
        if space["n_components"]:  # projected once for all the numbers of clusters
            prepared = Preparation.fit(X, space, labels.seed).apply(X)
            remaining = {"metric": space.get("metric", "euclidean")}
            components.append(Trial(labels.score(prepared).alc, name, space))
        for count in counts:
            short: dict[str, Any] = dict(
                remaining, n_clusters=count, n_runs=RUNS, random_state=labels.seed
            )
            try:
                runs = StochasticKMeansEncoder(**short).fit_runs(prepared)
            except InputError as error:  # too few distinct rows, or too many columns
                refusal = error
                break
            trials.append(Trial(labels.score_runs(runs).alc, name, space | {"n_clusters": count}))
    if not trials:
        raise InputError(f"No settings could be tried. {refusal}")
    trials.sort(key=lambda trial: -trial.alc)
    return trials, max(components, key=lambda trial: trial.alc).parameters
