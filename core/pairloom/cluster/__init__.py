"""Semi-supervised local clustering: from features, pairs and labels to clusters and questions."""

from pairloom.cluster.estimator import LocalClustering
from pairloom.cluster.trust import SLIP_TRUST

__all__ = ["SLIP_TRUST", "LocalClustering"]
