"""An empty answer among texts does not change how the others are compared."""

from dataclasses import replace

import numpy as np

from pairloom.data import build_features, load_example
from pairloom.graph.embedding import Embedding


def test_texts_stay_directions_beside_empty_ones():
    dataset, schema = load_example("support")
    table = dataset.table.copy()
    table.loc[:2, "message"] = ["", "No comment", "n/a"]
    features = build_features(replace(dataset, table=table), schema)
    points = Embedding.fit(features.matrix, 0).transform(features.matrix)
    assert features.blank.sum() == 3
    np.testing.assert_allclose(np.linalg.norm(points[~features.blank], axis=1), 1, atol=1e-4)


def test_rows_of_many_lengths_keep_them():
    X = np.random.default_rng(0).normal(size=(200, 120))
    X[0] /= np.linalg.norm(X[0])
    assert not Embedding.fit(X, 0).directional
