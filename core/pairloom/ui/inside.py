"""The way back from inside a cluster, and the return of the work done there."""

import numpy as np
import streamlit as st

from pairloom.errors import InputError
from pairloom.project import ASIDE, Library, Project
from pairloom.project.inside import Waiting, bring_back, waiting
from pairloom.project.nesting import Nest, nest_of
from pairloom.ui.goal import strip
from pairloom.ui.markup import tag
from pairloom.ui.text import counted, plain
from pairloom.ui.unsaved import unsaved

WHAT_RETURNS = "Looking changes nothing. What you name or teach here goes back as parts of {}."


def outermost(library: Library, project: Project) -> str:
    """Return the id of the project that has all the rows."""
    while nest := _nest(library, project):
        project = library.open(nest.parent)
    return project.id


def way_back(library: Library, project: Project) -> bool:
    """Draw the link out of a cluster, and tell whether the project is inside one."""
    if nest := _nest(library, project):
        outer = _nest(library, library.open(nest.parent))
        words = f"Inside {nest.title} · back to {outer.title if outer else 'all rows'}"
        with st.container(key="way-back", width="content"):
            st.page_link(
                "pages/clusters.py",
                label=plain(words),
                icon=":material/arrow_back:",
                query_params={"project": nest.parent},
            )
    return bool(nest)


def what_returns(library: Library, project: Project) -> None:
    """Say, before any work is done inside, what it will do to the whole."""
    if nest := _nest(library, project):
        with strip():
            st.html(tag("p", WHAT_RETURNS.format(nest.title)))


def take_in_work(library: Library, project: Project, author: str) -> None:
    """Bring in what this visitor did inside, by whatever way they came back."""
    for work in waiting(library, project):
        if author in work.authors:
            bring_in(library, project, work, author)


def bring_in(library: Library, project: Project, work: Waiting, author: str) -> None:
    title = work.nest.title
    unsaved(work.project_id).retry()
    try:
        if bring_back(library, project, work.project_id, author):
            now, inside = project.clustering(), library.open(work.project_id).source.serials
            homes = np.unique(now.labels[np.isin(now.source.serials, inside)])
            parts = counted(int(np.count_nonzero(homes != ASIDE)), "cluster")
            st.toast(
                plain(f"{title} is now {parts}. Undo takes that back."), icon=":material/check:"
            )
    except InputError as error:
        trouble = f"The work inside {title} is saved, but could not be brought in. {error}"
        st.toast(plain(trouble), icon=":material/error:", duration="long")


def _nest(library: Library, project: Project) -> Nest | None:
    nest = nest_of(project)
    return nest if nest and library.path_of(nest.parent).is_file() else None
