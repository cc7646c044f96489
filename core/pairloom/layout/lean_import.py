"""Importing umap-learn without compiling what no map needs.

The import itself compiles every function that declares its types: on a first launch, two thirds of
the wait, nearly all of it for a neighbour search and for optimisers that we never call.
"""

import importlib
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import numba

NEVER_RUN = ("pynndescent.", "umap.label_prop")


@cache
def import_umap_lean() -> None:
    """Only for a process of our own: it leaves pynndescent unfit for use."""
    njit = numba.njit

    def njit_when_called(*args: Any, **options: Any) -> Any:
        if not args or callable(args[0]):  # no types are declared, so numba waits anyway
            return njit(*args, **options)

        def decorate(function: Any) -> Callable[..., Any]:
            compiled = cache(lambda: njit(*args, **options)(function))
            # Compiled code can call only compiled code, so the kernels' helpers cannot wait.
            if not (options.get("parallel") or function.__module__.startswith(NEVER_RUN)):
                return compiled()
            return wraps(function)(lambda *values, **named: compiled()(*values, **named))

        return decorate

    numba.njit = njit_when_called
    try:
        importlib.import_module("umap")
    finally:
        numba.njit = njit
