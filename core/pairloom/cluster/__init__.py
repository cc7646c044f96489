"""Semi-supervised local clustering: from a graph and a set of pairs to labels and questions."""

from pairloom.cluster.estimator import LocalClustering
from pairloom.cluster.questions import SLIP_TRUST

__all__ = ["SLIP_TRUST", "LocalClustering"]
