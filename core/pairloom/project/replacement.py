"""Turning to other data, so that every pair and name stays with the row it was given to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pairloom.data import Dataset, Schema, aligned, carry_over, column_text, row_fingerprints
from pairloom.data.ids import completed_ids, naming_column, positions
from pairloom.data.images import image_column
from pairloom.data.matching import Follow, Matching, match_rows
from pairloom.project.changes import Change, Rekey, UseData
from pairloom.project.log import Log
from pairloom.project.pairs import rows_of
from pairloom.project.pictures import with_kept_pictures, with_picture_hashes
from pairloom.project.source import Source
from pairloom.project.versions import Versions

MARKED = re.compile(r"(?P<id>.+) \((?P<column>.+)\)", re.DOTALL)
"""How format 1 renamed the id of a missing row when the id column changed."""


@dataclass(frozen=True, eq=False)
class Replacement:
    """New data, matched to the rows that the project has and has had. Nothing is stored yet."""

    source: Source
    matching: Matching
    replaces: Source


def plan(
    versions: Versions, old: Source, dataset: Dataset, schema: Schema, follow: Follow | None = None
) -> Replacement:
    dataset = dataset if dataset is old.dataset else aligned(dataset, old.dataset)
    schema.check(dataset)
    old.lend_embeddings(dataset)
    new = Source.new(dataset, schema)
    if dataset is old.dataset:
        matching = Matching(np.arange(dataset.n_rows))
    else:
        matching = match_rows(*with_picture_hashes(new, old), follow)
    ids, serials = _inherited(old, matching.rows)
    for earlier in _with_other_rows(versions, old, serials):
        their_ids, theirs = _inherited(earlier, match_rows(new, earlier).rows)
        back = (serials < 0) & (theirs >= 0) & ~np.isin(theirs, np.append(old.serials, serials))
        ids[back], serials[back] = their_ids[back], theirs[back]
    _identify(versions, new, ids, serials)
    pictured_by = image_column(old.dataset, old.schema)
    renumbered = matching.follow == "content" and matching.disputed
    followed = matching.rows if renumbered and pictured_by == matching.column else None
    new.dataset = with_kept_pictures(dataset, old, followed)
    return Replacement(new, matching, old)


def plan_longer(versions: Versions, old: Source, dataset: Dataset) -> Replacement:
    """Plan for data that starts with the current rows, and whose other rows are all new."""
    new, rows = Source.new(dataset, carry_over(old.schema, dataset)), np.arange(dataset.n_rows)
    rows[len(old.ids) :] = -1
    ids, serials = _inherited(old, rows)
    # Row numbers carry on, unless a row that is away may come back with one of them.
    if versions.last_serial() < len(old.ids) and new.ids[: len(old.ids)].equals(old.ids):
        ids = new.ids.to_numpy()
    _identify(versions, new, ids, serials)
    return Replacement(new, Matching(rows), old)


def turn(versions: Versions, log: Log, new: Source) -> list[Change]:
    """Return the changes that take the log, with every id in it, to `new`."""
    known: dict[int, dict[str, str]] = defaultdict(dict)
    for name in log.used_ids():
        version, given = log.data.absent.get(name, (log.data.version, name))
        known[version][name] = given
    new_ids, absent = {}, {}
    for version, given_as in known.items():
        rows = find_rows(versions, version, list(given_as.values()), new)
        for (name, given), row in zip(given_as.items(), rows.tolist(), strict=True):
            if row >= 0:
                new_ids[name] = new.ids[row]
            else:
                absent[name] = version, given
    # The id of a row that is away must not be mistaken for one that reads the same.
    origins: dict[str, tuple[int, str]] = {}
    for name, (version, given) in absent.items():
        shown = given
        while shown in origins or shown in new.ids:
            shown += " (earlier)"
        new_ids[name], origins[shown] = shown, (version, given)
    renamed = {old: now for old, now in new_ids.items() if old != now}
    return [UseData(new.version, origins), *([Rekey(renamed)] if renamed else [])]


def find_rows(versions: Versions, version: int, ids: list[str], new: Source) -> np.ndarray:
    """Return the position in `new` of the rows that had these ids in that version, or -1."""
    roster = versions.roster(version)
    then = rows_of(roster.ids, ids)
    rows = np.append(roster.rows_in(new), -1)[then]
    if len(unseen := np.flatnonzero(then < 0)):
        names = pd.Index(ids, dtype=object)[unseen]
        rows[unseen] = _find_unseen(names, roster.schema.id_column, new)
        if version == 1 and (rows[unseen] < 0).any():
            departed = versions.load(1).dataset.departed
            rows[unseen] = np.maximum(rows[unseen], _find_departed(names, departed, new))
    return rows


def _identify(versions: Versions, new: Source, ids: np.ndarray, serials: np.ndarray) -> None:
    """Give the rows the ids and serial numbers that they inherit, and the others unused ones."""
    new.serials = np.where(serials < 0, versions.last_serial() + np.cumsum(serials < 0), serials)
    if naming_column(new.dataset, new.schema) is None:
        new.ids = completed_ids(new.dataset, ids).astype(object)


def _find_unseen(ids: pd.Index, column: str | None, new: Source) -> np.ndarray:
    """Look for ids that never had a row, such as imported ones, in the column they were for."""

    def look_in(name: str | None, wanted: pd.Index) -> np.ndarray:
        if name is None or name not in new.dataset.table:
            return np.full(len(wanted), -1)
        return positions(wanted, column_text(new.dataset, name))

    rows = look_in(column, ids)
    marks = pd.Series(ids).str.extract(f"^{MARKED.pattern}$", MARKED.flags)
    for name, marked in marks.groupby("column")["id"]:
        found = look_in(str(name), pd.Index(marked))
        rows[marked.index] = np.maximum(rows[marked.index], found)
    # They may have been meant for the new id column, but a bare number could be anything.
    telling = ~ids.str.isdecimal() | (column is not None and column not in new.dataset.table)
    return np.where((rows < 0) & telling, rows_of(new.ids, ids), rows)


def _find_departed(ids: pd.Index, departed: pd.Series, new: Source) -> np.ndarray:
    """Format 1 kept only a fingerprint of each row that a replacement dropped."""
    if departed.empty:
        return np.full(len(ids), -1)
    rows = row_fingerprints(new.dataset).get_indexer(departed.index)
    return np.append(rows, -1)[positions(ids, departed)]


def _inherited(old: Source, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.where(rows >= 0, old.ids[rows], np.array(None)), np.append(old.serials, -1)[rows]


def _with_other_rows(versions: Versions, current: Source, serials: np.ndarray) -> Iterator[Source]:
    """Yield the last version to have had each missing row, while `serials` has rows to place."""
    seen = current.serials
    for version in versions.numbers():
        if (serials >= 0).all():
            return
        theirs = versions.roster(version).serials
        if not np.isin(theirs, seen).all():
            seen = np.union1d(seen, theirs)
            yield versions.load(version)
