"""The last result of something slow."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    _last: tuple[object, T] | None = None

    def get(self, key: object, make: Callable[[], T]) -> T:
        if self._last is None or self._last[0] != key:
            self._last = key, make()
        return self._last[1]
