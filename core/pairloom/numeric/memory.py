"""Giving memory back after something large is dropped."""

import ctypes
import gc
import sys

import pyarrow as pa

M_ARENA_MAX = -8  # in glibc's malloc.h


def use_one_heap() -> None:
    """Call before threads start: glibc gives each a heap, whose last megabytes it never trims."""
    _call_glibc("mallopt", M_ARENA_MAX, 1)


def release_memory() -> None:
    """Collect cycles, which the server does not do after each run, and return the freed pages."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    _call_glibc("malloc_trim", 0)  # it otherwise keeps freed arrays in its heap


def _call_glibc(name: str, *args: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*args)
