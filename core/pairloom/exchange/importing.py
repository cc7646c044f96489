"""Matching a file of pairs to a project's rows."""

import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from pairloom.data import AmbiguousFileError
from pairloom.data.ids import is_running, padded_width
from pairloom.data.readers.sheets import SHEET_SUFFIXES
from pairloom.data.wording import counted, listed
from pairloom.errors import InputError
from pairloom.exchange.bundle import read_bundle
from pairloom.exchange.fingerprints import are_as_exported, has_own_ids, renamed_ids
from pairloom.exchange.formats import read_file
from pairloom.exchange.formats.pair_file import PairFile, check_count
from pairloom.exchange.row_order import RowOrderError, look_random
from pairloom.project import Commands, Kind, Link, Name, Project
from pairloom.project.commands import bring_in
from pairloom.project.draft import Draft
from pairloom.project.pairs import pair_key, rows_of
from pairloom.project.restoring import SavedClusters
from pairloom.project.source import Source
from pairloom.project.versions import Roster


class IndexBaseError(InputError):
    """Nothing settles whether a file counts rows from 0 or from 1."""


@dataclass(frozen=True)
class Import:
    """What a file would add to a project."""

    links: list[Link]
    names: list[Name]
    unmatched: list[str]
    """The ids in pairs that match no row. Their pairs are in `links` and wait unused."""
    notes: list[str]
    saved: SavedClusters | None = None


def read_pairs(path: Path) -> list[PairFile]:
    """Read a file in any constraint format, a table of clusters, or a ZIP of such files."""
    suffix = path.suffix.lower()
    try:
        if suffix == ".zip" or (suffix not in SHEET_SUFFIXES and zipfile.is_zipfile(path)):
            return read_bundle(path)
        return [read_file(path)]
    except AmbiguousFileError as error:
        # The reading options that its message offers apply to the data, not to this file.
        problem = str(error).rpartition(" Set the ")[0]
        raise InputError(f"{problem} Save it again as UTF-8 text or CSV.") from error


def possible_bases(file: PairFile, source: Source) -> list[int]:
    """The numbers that the file may be giving the first row. None apply to a file of ids."""
    numbers = _row_numbers(file, source)
    if numbers is None or file.format == "matrix":
        return []
    n_rows = len(source.ids)
    return [base for base in (0, 1) if numbers.min() >= base and numbers.max() < n_rows + base]


def first_row(file: PairFile, source: Source) -> int | None:
    """The number that the file gives the first row, or None for a file of ids."""
    numbers = _row_numbers(file, source)
    return None if numbers is None else _base(file, source, numbers, None)


def match(
    file: PairFile, source: Source, base: int | None = None, made_for: int | None = None
) -> Import:
    """Name each pair's rows by id.

    `base` overrides the way the format counts rows. `made_for` answers a `RowOrderError`.
    """
    check_count(file.name, len(file.pairs))
    ends, notes = file.pairs[["a", "b"]].to_numpy(object), list(file.notes)
    numbers = _row_numbers(file, source)
    renamed = renamed_ids(file.fingerprints, source, file.name)
    if numbers is not None:
        base = _base(file, source, numbers, base)
        numbers, renamed = numbers - base, renamed[:0]
        if file.format != "matrix":
            notes.append(f"{file.name} was read as row numbers, with the first row as {base}.")
    if renamed.empty:
        own_ids = has_own_ids(source)
        if numbers is None and not own_ids and (len(ends) or file.names):
            notes.append(
                f"The data has no id column, so {file.name} holds only if the rows are in the "
                "order it was made for."
            )
        if numbers is not None or not own_ids or is_running(source.ids):
            renamed = _by_order(file, source, numbers, made_for)
    elif file.fingerprints is not None and not are_as_exported(file.fingerprints, source):
        notes.append(f"Some columns have changed since {file.name}; the others found its rows.")
    named = ends if numbers is None else numbers
    ends = _current_ids(named.ravel(), renamed, source).reshape(-1, 2)
    found = rows_of(source.ids, ends.ravel()).reshape(-1, 2) >= 0
    unmatched = pd.unique(ends[~found]).tolist()
    names = [
        Name(text, _current_ids(np.array(ids, object), renamed, source).tolist())
        for text, ids in file.names.items()
    ]
    if len(ends) and not found.all(axis=1).any():
        raise InputError(
            f"{file.name}: no pair matches two rows of the data. It names {listed(unmatched)}, "
            f"while the data's ids are {listed(source.ids, 3)}. Check which column is the id."
        )
    if lost := [name.name for name in names if rows_of(source.ids, name.ids).max() < 0]:
        notes.append(f"No row of the data belongs to the cluster named {listed(lost, len(lost))}.")
    if saved := file.saved:
        ids = _current_ids(saved.rows.index.to_numpy(object), renamed, source)
        saved = replace(saved, rows=saved.rows.set_axis(pd.Index(ids, dtype=object)))
        if rows_of(source.ids, ids).max(initial=-1) < 0:
            raise InputError(f"{file.name}: none of its rows is in the data. Check the id column.")
    links = _links(file.pairs.assign(a=ends[:, 0], b=ends[:, 1]))
    return Import(links, names, unmatched, notes, saved)


def draft_of(project: Project, found: Import) -> Draft:
    """What the import would change, found without clustering."""
    bring_in(draft := Draft(project.clustering()), found.links, found.names, found.saved)
    return draft


def add_whole(commands: Commands, file_name: str, found: Import) -> bool:
    """Save an import, unless some of its pairs would have to wait."""
    if conflicts := draft_of(commands.project, found).new_conflicts():
        more = f" {len(conflicts) - 1:,} more pairs conflict." if conflicts[1:] else ""
        raise InputError(f"{file_name} holds a contradiction. {conflicts[0]}{more}")
    return commands.add(Kind.IMPORT, found.links, found.names, found.saved)


def import_file(commands: Commands, path: Path) -> bool:
    source = commands.project.source
    return add_whole(commands, path.name, joined([match(f, source) for f in read_pairs(path)]))


def joined(imports: Sequence[Import]) -> Import:
    saved = [each.saved for each in imports if each.saved]
    if len(saved) > 1:
        raise InputError("Import one bundle at a time: each brings its own clusters.")
    return Import(
        [link for each in imports for link in each.links],
        [name for each in imports for name in each.names],
        list(dict.fromkeys(name for each in imports for name in each.unmatched)),
        [note for each in imports for note in each.notes],
        *saved,
    )


def _by_order(
    file: PairFile, source: Source, numbers: np.ndarray | None, made_for: int | None
) -> pd.Series:
    """By its number in the file, each row's id now, if nothing casts doubt on the rows' order."""
    ends = file.pairs[["a", "b"]].to_numpy(object) if numbers is None else numbers
    anchors = np.array([each for ids in file.names.values() for each in ids], object)
    anchors = np.append(anchors, file.saved.rows.index) if file.saved else anchors
    named = pd.Index(np.append(ends, anchors), dtype=object).unique()

    def rows_in(then: Roster | Source) -> np.ndarray:
        if numbers is None:
            return rows_of(then.ids, _current_ids(named.to_numpy(), pd.Series(), then))
        return np.where(named < len(then.ids), named, -1).astype(int)

    rows = rows_in(source)
    readings = {source.version: rows}
    choices = {source.version: f"The rows as they are now, in {source.dataset.name}"}
    for roster in source.versions.others(source) if source.versions else ():
        then = rows_in(roster)
        now = np.append(roster.rows_in(source), -1)[then]
        differs = ((then >= 0) & (rows >= 0) & (now != rows)).any() and (now >= 0).any()
        if differs and not any((now == other).all() for other in readings.values()):
            readings[roster.version] = now
            ago = f"version {roster.version} of the data"
            choices[roster.version] = f"The rows as they were in {roster.name} ({ago})"
    if made_for not in readings:
        pairs = rows[named.get_indexer(ends.ravel())].reshape(-1, 2)
        doubt = ""
        if len(choices) > 1:
            doubt = "the data has been re-sorted or renumbered in this project"
        elif file.fingerprints is not None and len(file.fingerprints):
            doubt = "no row of the data has the values of the rows that it was made for"
        elif look_random(source, pairs, file.pairs.same.to_numpy()):
            doubt = "its must-links join rows no more alike than any others, as after re-sorting"
        if doubt:
            raise RowOrderError(f"{file.name} names rows only by number, and {doubt}.", choices)
    elif made_for != source.version:
        rows = readings[made_for]
        gone = named.astype("str") + f" (in {file.name})"
        return pd.Series(np.where(rows >= 0, source.ids[rows], gone), named, dtype=object)
    return pd.Series(source.ids[rows], named, dtype=object)[rows >= 0]


def _row_numbers(file: PairFile, source: Source) -> np.ndarray | None:
    ends = file.pairs[["a", "b"]]
    if ends.empty:
        return None
    if file.by_id:
        # Rows without ids are numbered from 1, so an id 0 betrays a file that counts otherwise.
        ids = pd.Series(ends.to_numpy().ravel(), dtype="str")
        counts = (ids == "0").any() and ids.str.fullmatch("[0-9]{1,15}").all()
        if not counts or has_own_ids(source):
            return None
    return ends.astype(np.int64).to_numpy()


def _base(file: PairFile, source: Source, numbers: np.ndarray, chosen: int | None) -> int:
    n_rows, possible = len(source.ids), possible_bases(file, source)
    if file.format == "matrix":
        if file.n_rows != n_rows:
            raise InputError(f"{file.name} is for {file.n_rows:,} rows; the data has {n_rows:,}.")
        return 0
    span = f"{file.name} names rows {numbers.min():,} to {numbers.max():,}"
    if not possible or chosen not in (None, *possible):
        counting = "" if chosen is None else f", counted from {chosen}"
        raise InputError(f"{span}, but the data has {counted(n_rows, 'row')}{counting}.")
    if chosen is not None:
        return chosen
    if file.base in possible:
        return file.base
    if len(possible) == 1 and file.base is None and not file.by_id:
        return possible[0]
    doubt = "does not say whether the first row is 0 or 1"
    if len(possible) == 1:
        doubt = f"so seems to count from {possible[0]}, unlike its format"
    raise IndexBaseError(f"{span} of {n_rows:,}, and {doubt}.")


def _current_ids(ids: np.ndarray, renamed: pd.Series, source: Roster | Source) -> np.ndarray:
    """What the file's ids are called in this data."""
    found = renamed.reindex(pd.Index(ids, dtype=object)).to_numpy()
    ids = np.where(pd.isna(found), ids, found).astype(object)
    # Data that was itself exported as CSV keeps the apostrophe before an id such as =A1, and
    # pandas writes the id 12 as 12.0. Either is tried only for an id that matches no row as typed.
    # Where all ids are padded to one width, a spreadsheet may have dropped the zeros.
    width = padded_width(source.ids)
    for respell in (
        lambda text: f"'{text}",
        lambda text: re.sub(r"^(\d+)\.0$", r"\1", text),
        lambda text: text.zfill(width),
    ):
        absent = np.flatnonzero(rows_of(source.ids, ids) < 0)
        spellings = np.array([respell(text) for text in ids[absent]], object)
        ids[absent] = np.where(rows_of(source.ids, spellings) >= 0, spellings, ids[absent])
    return ids


def _links(pairs: pd.DataFrame) -> list[Link]:
    """One link for each pair. Listing it twice confirms it; listing it both ways round does not."""
    pairs = pairs[(pairs.a != pairs.b) | ~pairs.same]
    confirmed = pairs.confirmed | pairs.duplicated(["a", "b", "same"], keep=False)
    links: dict[tuple[str, str, bool], Link] = {}
    for pair in pairs.assign(confirmed=confirmed).itertuples():
        key = pair_key(pair.a, pair.b, pair.same)
        if key not in links or (pair.confirmed and not links[key].confirmed):
            links[key] = Link(
                pair.a,
                pair.b,
                pair.same,
                pair.confirmed,
                source=pair.source or "import",
                note=pair.note or None,
                author=pair.author or None,
                created_at=_timestamp(pair.created_at),
            )
    return list(links.values())


def _timestamp(text: str) -> str | None:
    """An ISO time in UTC. If a spreadsheet has respelled it, the time of import stands in."""
    try:
        time = datetime.fromisoformat(text)
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).isoformat(timespec="seconds")
    except (ValueError, OverflowError):
        return None
