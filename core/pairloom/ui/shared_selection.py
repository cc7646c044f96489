"""The rows that one visitor has selected. The Map, Rows and Compare pages all see the same ones."""

import uuid
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from pairloom.project import Project
from pairloom.ui.state import remember


@dataclass(frozen=True, eq=False)
class Selection:
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    """Positions in the data, sorted and distinct."""
    stamp: str = ""
    """New for each change. By it a page tells its own selection from one made elsewhere."""


def selection(project: Project) -> Selection:
    """Return the selection, which is empty if it was made on another version of the data."""
    return _latest().get(_data_version(project), Selection())


def select(project: Project, rows: ArrayLike) -> Selection:
    """Replace the selection. No rows clears it."""
    distinct = np.unique(np.asarray(rows, dtype=int))
    if not np.array_equal(distinct, selection(project).rows):
        _latest().clear()
        _latest()[_data_version(project)] = Selection(distinct, uuid.uuid4().hex)
    return selection(project)


def _latest() -> dict[tuple[str, int], Selection]:
    return remember("selection", dict)


def _data_version(project: Project) -> tuple[str, int]:
    return project.id, project.source.version
