"""Presets, named for the kind of data. All but the first are the paper's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from pairloom.numeric.blocks import Matrix


@dataclass(frozen=True)
class Recipe:
    title: str
    parameters: dict[str, Any]
    """Keyword arguments for `StochasticKMeansEncoder`."""


RECIPES = {
    "general": Recipe("General purpose", {"n_clusters": 10, "n_components": 50}),
    # AVICENNA
    "shapes": Recipe(
        "Handwriting and shapes",
        {
            "n_clusters": 5,
            "normalise_rows": True,
            "n_components": 100,
            "component_scaling": "standardised",
        },
    ),
    # HARRY
    "motion": Recipe(
        "Motion and sparse signals", {"n_clusters": 3, "standardise": True, "metric": "cosine"}
    ),
    # RITA
    "images": Recipe(
        "Photographs", {"n_clusters": 3, "n_components": 50, "component_scaling": "standardised"}
    ),
    # SYLVESTER
    "measurements": Recipe(
        "Measurements in mixed units",
        {
            "n_clusters": 3,
            "n_components": 15,
            "pca": "correlation",
            "component_scaling": "standardised",
        },
    ),
    # TERRY
    "text": Recipe("Word counts", {"n_clusters": 5, "tfidf": True, "metric": "cosine"}),
}
STEPS = {
    "tfidf": "TF-IDF",
    "normalise_rows": "rows of unit length",
    "standardise": "standardised features",
}
SPARE_CLUSTERS = 2
"""With exactly one cluster a class, a run that splits one class has to merge two others."""


def settings_for(recipe: str, X: Matrix, n_classes: int | None) -> dict[str, Any]:
    """Return a recipe's parameters for these features, and this many classes if that is known."""
    parameters = {"n_runs": 100, "n_components": None} | RECIPES[recipe].parameters
    if n_classes:
        parameters["n_clusters"] = n_classes + SPARE_CLUSTERS
    if recipe == "general" and sp.issparse(X):
        parameters["metric"] = "cosine"
    if parameters.get("tfidf") and not _are_counts(X):  # text columns are weighted already
        parameters["tfidf"] = False
    return capped(parameters, X)


def capped(parameters: dict[str, Any], X: Matrix) -> dict[str, Any]:
    """Return the parameters with no more components than `X` has."""
    wanted = parameters["n_components"]
    return parameters | {"n_components": wanted and min(wanted, *X.shape)}


def describe(parameters: dict[str, Any]) -> str:
    """Return the steps that these parameters stand for, in a few words."""
    steps = [words for name, words in STEPS.items() if parameters.get(name)]
    if count := parameters.get("n_components"):
        kinds = [parameters.get("component_scaling", "plain"), parameters.get("pca", "covariance")]
        kind = " ".join(word for word in kinds if word not in ("plain", "covariance"))
        steps.append(f"{count} {kind or 'principal'} component{'s' * (count > 1)}")
    steps = steps or ["all features"]
    return ", ".join(steps + ["cosine distance"] * (parameters.get("metric") == "cosine"))


def _are_counts(X: Matrix) -> bool:
    values = X[:: len(X) // 1000 + 1] if isinstance(X, np.ndarray) else X.data
    return bool(X.min() >= 0 and (values % 1 == 0).all())
