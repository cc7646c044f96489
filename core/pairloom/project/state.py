"""What a run of edits adds up to, before any clustering."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from pairloom.project.changes import Change, Edit, Link, Name, SetAside, Setting, Skip, Unlink

PairKey = tuple[str, str, bool]


class Statement(NamedTuple):
    """A stored pair, by id."""

    a: str
    b: str
    same: bool
    confirmed: bool
    author: str
    source: str
    note: str
    created_at: str


def pair_key(a: str, b: str, same: bool) -> PairKey:
    return (a, b, same) if a <= b else (b, a, same)


@dataclass
class State:
    """Treated as immutable once built: `after` returns a new one."""

    n_clusters: int | str
    seed: int = 0
    statements: dict[PairKey, Statement] = field(default_factory=dict)
    """Oldest first. Both kinds may be stored for the same two rows: that is a disagreement."""
    names: dict[str, Sequence[str]] = field(default_factory=dict)
    aside: frozenset[str] = frozenset()
    skipped: tuple[tuple[str, str], ...] = ()
    method: str = "default"

    def after(self, edits: Iterable[Edit]) -> Self:
        state = type(self)(**vars(self))
        state.statements, state.names = dict(self.statements), dict(self.names)
        for edit in edits:
            for change in edit.changes:
                state._apply(change, edit)
        return state

    def _apply(self, change: Change, edit: Edit) -> None:
        match change:
            case Link():
                self._link(change, edit)
            case Unlink(a, b, same):
                for kind in (True, False) if same is None else (same,):
                    self.statements.pop(pair_key(a, b, kind), None)
            case Skip(a, b):
                self.skipped += ((a, b),)
            case Name(name, ids):
                self.names.pop(name, None)
                if ids:
                    self.names[name] = ids
            case SetAside(ids, aside):
                self.aside = self.aside.union(ids) if aside else self.aside.difference(ids)
            case Setting("n_clusters", value):
                self.n_clusters = value
            case Setting("method", str(value)):
                self.method = value

    def _link(self, link: Link, edit: Edit) -> None:
        key = pair_key(link.a, link.b, link.same)
        if earlier := self.statements.get(key):
            self.statements[key] = earlier._replace(
                confirmed=earlier.confirmed or link.confirmed,
                note=earlier.note if link.note is None else link.note,
            )
        elif link.a != link.b or not link.same:
            self.statements[key] = Statement(
                link.a,
                link.b,
                link.same,
                link.confirmed,
                link.author or edit.author,
                link.source,
                link.note or "",
                link.created_at or edit.created_at,
            )
