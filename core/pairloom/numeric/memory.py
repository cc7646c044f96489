"""Giving memory back after something large is dropped."""

import ctypes
import gc
import sys

import pyarrow as pa


def release_memory() -> None:
    """Collect cycles, which the server does not do after each run, and return the freed pages."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    # glibc otherwise keeps freed arrays in the heap of each thread that made one.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
