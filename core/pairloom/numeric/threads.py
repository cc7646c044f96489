"""Sharing out work that spends its time in compiled code."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from operator import call
from typing import Any, TypeVar

from numba import config
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_limiting = threading.Lock()


def n_threads() -> int:
    return config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return the function's result for each item, in order."""
    with ThreadPoolExecutor(n_threads()) as pool:
        return list(pool.map(function, items))


def side_by_side(*tasks: Callable[[], Any]) -> list[Any]:
    return in_threads(call, tasks)


@contextmanager
def blas_on_one_thread() -> Iterator[None]:
    """Keep BLAS's threads from spinning on the cores that ours need.

    The setting is the whole process's, so of callers that overlap, only the first changes it.
    """
    if not _limiting.acquire(blocking=False):
        yield
        return
    try:
        with _libraries().limit(limits=1, user_api="blas"):
            yield
    finally:
        _limiting.release()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
