"""Pairs that cannot all hold, and the chain of must-links that shows why."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar

from pairloom.errors import InputError

Row = TypeVar("Row", bound=Hashable)


class ContradictionError(InputError):
    """A cannot-link joins two rows that must-links put together.

    `chain` holds the rows on a shortest must-link path between the cannot-link's two ends.
    `labels` holds the names of those that have one: a name joins rows, and two names part them.
    """

    def __init__(self, chain: Sequence[int], labels: Mapping[int, Hashable] | None = None) -> None:
        self.chain, self.labels = [int(row) for row in chain], dict(labels or {})
        super().__init__(self.chain, self.labels)

    def __str__(self) -> str:
        if len(self.chain) == 1:
            return f"Row {self.chain[0]} has a cannot-link with itself."
        path = " - ".join(
            f"{row} ({self.labels[row]!r})" if row in self.labels else str(row)
            for row in self.chain
        )
        if self.labels:
            return (
                f"Rows {self.chain[0]} and {self.chain[-1]} must be apart, "
                f"but labels or must-links join them: {path}."
            )
        return (
            f"Rows {self.chain[0]} and {self.chain[-1]} have a cannot-link, "
            f"but must-links join them: {path}."
        )


class Ledger(Generic[Row]):
    """Takes pairs one at a time and turns away those that contradict the ones before."""

    def __init__(self, must_link: Iterable[tuple[Row, Row]] = ()) -> None:
        self._linked: dict[Row, list[Row]] = defaultdict(list)
        self._parent: dict[Row, Row] = {}
        # For each group, the groups kept apart from it and a cannot-link (ours, theirs) to each.
        self._apart: dict[Row, dict[Row, tuple[Row, Row]]] = defaultdict(dict)
        for a, b in must_link:
            self.add(a, b, same=True)

    def add(self, a: Row, b: Row, same: bool) -> list[Row] | None:
        """Accept the pair, or return the chain that it would close into a contradiction.

        Neighbours in the chain are must-linked and its two ends have a cannot-link.
        """
        group_a, group_b = self._group(a), self._group(b)
        if not same:
            if group_a == group_b:
                return self.path(a, b)
            self._apart[group_a].setdefault(group_b, (a, b))
            self._apart[group_b].setdefault(group_a, (b, a))
            return None
        if barrier := self._apart[group_a].get(group_b):
            return self.path(barrier[0], a) + self.path(b, barrier[1])
        self._linked[a].append(b)
        self._linked[b].append(a)
        if group_a != group_b:
            self._join(group_a, group_b)
        return None

    def path(self, start: Row, end: Row) -> list[Row]:
        """Return the rows on a shortest must-link path between two rows of one group."""
        towards_end, queue = {end: end}, deque([end])
        while start not in towards_end:
            row = queue.popleft()
            for other in self._linked[row]:
                if other not in towards_end:
                    towards_end[other] = row
                    queue.append(other)
        chain = [start]
        while chain[-1] != end:
            chain.append(towards_end[chain[-1]])
        return chain

    def _group(self, row: Row) -> Row:
        while (parent := self._parent.get(row, row)) != row:
            self._parent[row] = self._parent.get(parent, parent)
            row = parent
        return row

    def _join(self, kept: Row, absorbed: Row) -> None:
        if len(self._apart[absorbed]) > len(self._apart[kept]):
            kept, absorbed = absorbed, kept
        self._parent[absorbed] = kept
        for other, barrier in self._apart.pop(absorbed).items():
            self._apart[kept].setdefault(other, barrier)
            self._apart[other].setdefault(kept, self._apart[other].pop(absorbed))
