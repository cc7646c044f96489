"""What the edits that stand add up to, apart from the partition: pairs and settings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from pairloom.project.changes import (
    Amend,
    Change,
    Edit,
    Link,
    Name,
    SetAside,
    Setting,
    Skip,
    Unlink,
)
from pairloom.project.pairs import Pair, PairKey, pair_key


class Claim(NamedTuple):
    """The rows of a `Name`, and the edit that gave it."""

    ids: Sequence[str]
    seq: int


@dataclass
class State:
    """Treated as immutable once built: `after` returns a new one."""

    n_clusters: int | str
    seed: int = 0
    pairs: dict[PairKey, Pair] = field(default_factory=dict)
    """Oldest first. Both kinds may be stored for the same two rows: that is a disagreement."""
    claims: dict[str, Claim] = field(default_factory=dict)
    aside: frozenset[str] = frozenset()
    skipped: tuple[tuple[str, str], ...] = ()
    method: str = "default"
    added: int = 0
    """The partition's `added` when `n_clusters` was set."""

    def after(self, edits: Iterable[Edit]) -> Self:
        state = replace(self, pairs=self.pairs.copy(), claims=dict(self.claims))
        for edit in edits:
            for change in edit.changes:
                state._apply(change, edit)
        return state

    def _apply(self, change: Change, edit: Edit) -> None:
        match change:
            case Link():
                self._link(change, edit)
            case Amend(a, b, same) if pair := self.pairs.get(key := pair_key(a, b, same)):
                given = {name: value for name, value in vars(change).items() if value is not None}
                given.update(a=pair.a, b=pair.b)
                self.pairs[key] = pair._replace(**given)
            case Unlink(a, b, same):
                for kind in (True, False) if same is None else (same,):
                    self.pairs.pop(pair_key(a, b, kind), None)
            case Skip(a, b):
                self.skipped += ((a, b),)
            case Name(name, ids):
                self.claims.pop(name, None)
                if ids:
                    self.claims[name] = Claim(ids, edit.seq)
            case SetAside(ids, aside):
                self.aside = self.aside.union(ids) if aside else self.aside.difference(ids)
            case Setting("n_clusters", value, added):
                self.n_clusters, self.added = value, added
            case Setting("method", str(value)):
                self.method = value

    def _link(self, link: Link, edit: Edit) -> None:
        key = pair_key(link.a, link.b, link.same)
        if earlier := self.pairs.get(key):
            self.pairs[key] = earlier._replace(
                confirmed=earlier.confirmed or link.confirmed,
                note=earlier.note if link.note is None else link.note,
                overruled=False,
            )
        elif link.a != link.b or not link.same:
            self.pairs[key] = Pair(
                link.a,
                link.b,
                link.same,
                link.confirmed,
                link.author or edit.author,
                link.source,
                link.note or "",
                link.created_at or edit.created_at,
            )
