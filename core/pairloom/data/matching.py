"""Which row of an earlier version of the data each row of a new one is."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pairloom.data.cells import column_text
from pairloom.data.content_matching import SharedContent, Table
from pairloom.data.ids import id_positions, is_running, naming_column

Follow = Literal["id", "content"]


@dataclass(frozen=True, eq=False)
class Matching:
    rows: np.ndarray
    """Each row's position in the earlier data, or -1."""
    follow: Follow = "content"
    column: str | None = None
    """The column of ids that the two have in common."""
    disputed: int = 0
    """The rows about which those ids and the content disagree."""


def match_rows(new: Table, old: Table, follow: Follow | None = None) -> Matching:
    """Match by id where the content bears the ids out. `follow` settles it where it does not."""
    column, by_id = _by_id(new, old)
    naming = {naming_column(each.dataset, each.schema) for each in (new, old)}
    if column is None or (by_id < 0).all():
        rows = SharedContent(new.dataset, old, naming if column else set()).match()
        if column and follow == "id":
            return Matching(by_id, "id", column, int((rows >= 0).sum()))
        return Matching(rows, "content", column, int((rows >= 0).sum()) if column else 0)

    content = SharedContent(new.dataset, old, {column})
    unchanged = (by_id >= 0) & (content.ours == content.theirs[by_id])
    if unchanged.all():
        return Matching(by_id, "id", column)
    by_content = content.match(np.where(unchanged, by_id, -1))
    elsewhere = (by_content >= 0) & (by_content != by_id)
    moved = elsewhere & ((by_id >= 0) | np.isin(by_content, by_id))
    counts = is_running(old.ids) or is_running(column_text(new.dataset, column))
    stayed = int(((by_content == by_id) & (by_id >= 0)).sum())
    if moved.any() and not content.are_corrections(np.flatnonzero(moved), by_id):
        disputed, renumbered = int(elsewhere.sum()), counts or elsewhere.sum() > stayed
    elif counts and 2 * stayed < (by_id >= 0).sum() and not content.are_alike(by_id):
        disputed, renumbered = int((by_id >= 0).sum()) - stayed, True
    else:
        return Matching(by_id, "id", column)
    if follow == "id" or not (follow or renumbered):
        return Matching(by_id, "id", column, disputed)
    if stayed > disputed:  # most ids hold, so one that nothing contradicts holds too
        by_content = np.where((by_content < 0) & ~np.isin(by_id, by_content), by_id, by_content)
    return Matching(by_content, "content", column, disputed)


def _by_id(new: Table, old: Table) -> tuple[str | None, np.ndarray]:
    """Match on the old id column or the new one, whichever both have, or else one on the other."""
    now, was = (naming_column(each.dataset, each.schema) for each in (new, old))
    for column in (was, now):
        if column and column in new.dataset.table and column in old.dataset.table:
            ours = new.ids if column == now else column_text(new.dataset, column)
            theirs = old.ids if column == was else column_text(old.dataset, column)
            found = id_positions(ours, theirs)
            if was == now or (found >= 0).any():
                return column, found
    if now and was and was not in new.dataset.table:
        return now, id_positions(new.ids, old.ids)
    return None, np.full(len(new.ids), -1)
