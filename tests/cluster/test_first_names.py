import numpy as np
from sklearn.datasets import load_digits

from pairloom import LocalClustering


def test_one_answer_for_each_cluster_names_most_rows_rightly():
    X, y = (each[:600] for each in load_digits(return_X_y=True))
    model, names = LocalClustering(10).fit(X), {}
    for _ in range(10):
        [row] = model.suggest_rows().tolist()
        names[row] = y[row]
        model.update(labels=names)
    named = {model.labels_[row]: name for row, name in names.items()}
    assert np.mean([named.get(cluster) for cluster in model.labels_] == y) > 0.85
