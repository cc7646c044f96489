"""The encoder's codes as a project's features."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pairloom.data import Dataset, Features
from pairloom.encode.encoder import StochasticKMeansEncoder
from pairloom.encode.recipes import capped
from pairloom.numeric.blocks import Matrix
from pairloom.numeric.progress import Progress


@dataclass(frozen=True, eq=False, kw_only=True)
class CodedFeatures(Features):
    """A 0/1 column for each cluster of each run, made from the `original` features."""

    original: Features
    kmeans: StochasticKMeansEncoder

    def encode(self, other: Dataset) -> tuple[Matrix, np.ndarray]:
        matrix, blank = self.original.encode(other)
        return self.kmeans.transform(matrix), blank


def coded(
    original: Features, parameters: dict[str, Any] | None, progress: Progress | None = None
) -> Features:
    """Return the codes that these parameters of the encoder give; without any, the `original`."""
    if parameters is None:
        return original
    kmeans = StochasticKMeansEncoder(**capped(parameters, original.matrix))
    codes = kmeans.fit_transform(original.matrix, progress=progress)
    line = (
        f"Compared the rows by the encoder's codes: their clusters in {kmeans.n_runs:,} runs."
        " The Encoder page can go back to the original features."
    )
    changed = {
        "matrix": codes,
        "names": kmeans.get_feature_names_out().tolist(),
        "report": [*original.report, line],
    }
    return CodedFeatures(**(vars(original) | changed), original=original, kmeans=kmeans)


def uncoded(features: Features) -> Features:
    return features.original if isinstance(features, CodedFeatures) else features
