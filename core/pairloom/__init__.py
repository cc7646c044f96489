"""Clustering with a human in the loop."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pairloom.cluster import LocalClustering
    from pairloom.constraints import ContradictionError
    from pairloom.encode import StochasticKMeansEncoder, alc_score

__all__ = ["ContradictionError", "LocalClustering", "StochasticKMeansEncoder", "alc_score"]

# Imported on first use, so that the command line starts without loading scikit-learn.
_HOMES = {
    "ContradictionError": "constraints",
    "LocalClustering": "cluster",
    "StochasticKMeansEncoder": "encode",
    "alc_score": "encode",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pairloom' has no attribute {name!r}")
    return getattr(import_module(f"pairloom.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
