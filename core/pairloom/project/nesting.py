"""How a project of one cluster's rows is tied to the project that it lies in."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from pairloom.errors import InputError
from pairloom.project.project import Project
from pairloom.project.store import Store

NEST, CHILDREN = "nest", "inside"


@dataclass(frozen=True)
class Nest:
    parent: str
    child: str
    """Its own id. A copy has another, and is a project of its own."""
    title: str
    prefix: str
    key: str
    """A hash of what was opened."""
    opened: int
    """Its revision before anyone worked in it."""
    taken: int
    """The revision that the parent agrees with; 0 if it has none of its clusters."""
    seen: int = 0
    """The last revision that was offered to the parent."""

    @classmethod
    def read(cls, store: Store) -> Self | None:
        return cls.stored(store.get(f"result:{NEST}"), store.path.stem if store.path else "")

    @classmethod
    def stored(cls, fields: Any, project_id: str) -> Self | None:
        own = isinstance(fields, dict) and fields.get("child") == project_id
        return cls(**fields) if own else None


def nest_of(project: Project) -> Nest | None:
    return Nest.stored(project.get_result(NEST), project.id)


def refuse_other_rows(project: Project) -> None:
    """Rows that only the inside had could never return to the whole."""
    if nest := nest_of(project):
        raise InputError(f"You are inside {nest.title}. Go back to all rows to change the rows.")


def save_nest(project: Project, nest: Nest) -> None:
    project.put_result(NEST, asdict(nest))
