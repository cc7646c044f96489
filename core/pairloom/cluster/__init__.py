"""Semi-supervised local clustering: from a graph and a set of pairs to labels and questions."""

from pairloom.cluster.estimator import LocalClustering

__all__ = ["LocalClustering"]
