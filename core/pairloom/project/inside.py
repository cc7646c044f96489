"""Looking inside a cluster or a theme: a project of just its rows, whose work returns to the whole.

It is an ordinary project in the same library, so every page works on it.
"""

import sys
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pairloom.data import Role, column_text
from pairloom.data.images import image_column
from pairloom.errors import InputError
from pairloom.project.cache import content_key
from pairloom.project.changes import Edit, Kind
from pairloom.project.clustering import Clustering
from pairloom.project.commands import Commands
from pairloom.project.draft import Draft
from pairloom.project.library import Library
from pairloom.project.log import Log
from pairloom.project.nesting import CHILDREN, Nest, nest_of, save_nest
from pairloom.project.project import Project
from pairloom.project.restoring import SavedClusters, restore
from pairloom.project.source import Source
from pairloom.project.state import State
from pairloom.project.store import Store
from pairloom.project.subdividing import InsideWork, restated
from pairloom.project.versions import StoredImages

FEWEST_ROWS = 4

_lock = threading.RLock()


class Waiting(NamedTuple):
    """Work inside that the whole does not have yet."""

    project_id: str
    nest: Nest
    authors: list[str]


def look_inside(library: Library, whole: Project, clusters: Sequence[int]) -> Project:
    """Return the project of one cluster, or of the clusters of one theme."""
    now = whole.clustering()
    if not clusters or not set(clusters) <= now.sizes.keys():
        raise InputError("That cluster has just changed. Choose again.")
    rows, alone = np.flatnonzero(np.isin(now.labels, clusters)), len(clusters) == 1
    title = now.name_of(clusters[0]) if alone else now.themes.get(clusters[0], "")
    if len(rows) < FEWEST_ROWS:
        raise InputError(f"{title} has too few rows for a map of its own.")
    marks = [vars(now.partition.mark(cluster)) for cluster in clusters]
    key = content_key(now.source.key, rows, marks, -1 if alone else whole.revision)
    with _lock:
        for work in waiting(library, whole):
            if work.nest.title == title:
                return library.open(work.project_id)
        for child, nest, _ in _children(library, whole.id, whole.get_result(CHILDREN)):
            if nest.key == key:  # only looked at, or its return was undone
                save_nest(found := library.open(child), replace(nest, taken=nest.opened, seen=0))
                return found
        prefix = title if alone and clusters[0] in now.names else ""
        name, source = f"{whole.name} › {title}", _part(now.source, rows)
        made = library.add(source, name, "auto", seed=now.seed, method=now.method)
        if not alone:
            made.edit("", Kind.IMPORT, lambda draft: _seed(draft, now, rows))
        save_nest(made, Nest(whole.id, made.id, title, prefix, key, made.revision, made.revision))
        whole.put_result(CHILDREN, [*(whole.get_result(CHILDREN) or []), made.id])
        return made


def waiting(library: Library, whole: Project) -> list[Waiting]:
    """List the work inside that has yet to come back. No data is read."""
    children = _children(library, whole.id, whole.get_result(CHILDREN))
    return [child for child in children if child.authors]


def bring_back(library: Library, whole: Project, project_id: str, author: str) -> bool:
    """Put the work done inside into the whole, as one undo step. Tell whether there was any."""
    with _lock:
        child = library.open(project_id)
        if not (nest := nest_of(child)):
            return False
        for deeper in waiting(library, child):
            bring_back(library, child, deeper.project_id, author)
        now = child.snapshot()
        taken, latest = _log(library, child, nest.taken), _log(library, child, now.revision)
        changed = [each.seq for each in taken.standing()] != [e.seq for e in latest.standing()]
        if changed:
            base = Clustering(-1, now.source, taken.state, taken.partition) if nest.taken else None
            work = InsideWork(now, base, nest.title, nest.prefix)
            changed = Commands(whole, author).take_in(work)
        # Looking changes nothing, so the engine's first guesses are still new to the whole.
        agreed = latest.revision if changed or nest.taken else 0
        save_nest(child, replace(nest, taken=agreed, seen=latest.revision))
        return changed


def _children(library: Library, parent: str, ids: list[str] | None) -> list[Waiting]:
    """Return each project inside, with who has worked in it, or deeper, since its last return."""
    found = []
    for child in ids or []:
        with suppress(InputError), closing(Store.open(library.path_of(child))) as store:
            if (nest := Nest.read(store)) and nest.parent == parent:
                entries = store.entries_after(max(nest.seen, nest.opened), sys.maxsize)
                authors = [each.author for each in entries if isinstance(each, Edit)]
                for deeper in _children(library, child, store.get(f"result:{CHILDREN}")):
                    authors += deeper.authors
                found.append(Waiting(child, nest, list(dict.fromkeys(authors))))
    return found


def _log(library: Library, project: Project, revision: int) -> Log:
    """Return the log as it was once the engine had responded to that edit."""
    with closing(Store.open(library.path_of(project.id))) as store:
        entries = store.entries_after(0, 0)
    log = Log(State("auto"))
    log.extend([e for e in entries if (e.seq if isinstance(e, Edit) else e.after) <= revision])
    return log


def _part(source: Source, rows: np.ndarray) -> Source:
    """The part gets a map of its own, even if the whole came with one, and only its pictures."""
    placing = source.schema.columns(Role.MAP_X, Role.MAP_Y)
    schema = source.schema.with_roles(dict.fromkeys(placing, Role.DISPLAY))
    dataset = source.dataset.take(rows)
    if isinstance(images := dataset.images, StoredImages):
        column = image_column(dataset, schema)
        names = column_text(dataset, column) if column else ()
        own = {name: images.stored_as[name] for name in names if name in images}
        dataset = replace(dataset, images=StoredImages(images.store, own, lambda: images.files))
    return Source(dataset, schema, source.ids[rows], source.serials[rows])


def _seed(draft: Draft, whole: Clustering, rows: np.ndarray) -> None:
    """A theme opens with its clusters as they are, and the pairs among its rows."""
    saved, ids = SavedClusters.from_clustering(whole), set(whole.ids[rows])
    clusters = set(whole.labels[rows].tolist())
    marks = [replace(mark, theme="") for mark in saved.marks if mark.cluster in clusters]
    for pair in whole.pairs:
        if pair.a in ids and pair.b in ids:
            draft.changes += restated(pair)
    restore(draft, SavedClusters(saved.rows.iloc[rows], marks, saved.pins, len(clusters)))
