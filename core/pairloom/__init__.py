"""Clustering with a human in the loop."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pairloom.api import open as open
    from pairloom.cluster import LocalClustering
    from pairloom.constraints import ContradictionError
    from pairloom.encode import StochasticKMeansEncoder, alc_score
    from pairloom.errors import InputError

# `open` is left out, so that a star import does not hide the built-in one.
__all__ = [
    "ContradictionError",
    "InputError",
    "LocalClustering",
    "StochasticKMeansEncoder",
    "alc_score",
]

# Imported on first use, so that the command line starts without loading scikit-learn.
_HOMES = {
    "ContradictionError": "constraints",
    "InputError": "errors",
    "LocalClustering": "cluster",
    "StochasticKMeansEncoder": "encode",
    "alc_score": "encode",
    "open": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pairloom' has no attribute {name!r}")
    return getattr(import_module(f"pairloom.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(_HOMES)
