"""Presets, named for the kind of data. All but the first are the paper's."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Recipe:
    title: str
    parameters: dict[str, Any]
    """Keyword arguments for `StochasticKMeansEncoder`."""


RECIPES = {
    "general": Recipe("General purpose", {"n_components": 50}),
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
