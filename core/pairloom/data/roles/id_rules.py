"""The rules for columns that name or number the rows."""

import numpy as np

from pairloom.data import cells
from pairloom.data.roles.column import Column
from pairloom.data.roles.name_hints import Hint
from pairloom.data.texts import name_words


def is_identifier(column: Column) -> bool:
    """Cells that could be ids, under a name such as `id`, `sample` or `No.`"""
    named = column.is_named(Hint.ID)
    if column.worded:
        return named
    if not column.whole:
        return named and column.first and column.unique and (column.title == "id" or column.rises)
    if named or column.is_named(Hint.SUBJECT):
        return column.title != "index" or column.first or column.unique  # else a measured index
    return column.unique and (
        column.padded
        or column.is_named(Hint.JOINED_ID)
        or (column.is_named(Hint.NUMBERING) and _are_serial_numbers(column))
    )


def is_sample_name(column: Column) -> bool:
    """Under `subject`, "liver rep 1" names a sample, but the subject of an e-mail is text."""
    return column.worded and column.is_named(Hint.SUBJECT) and is_numbered(column)


def is_unique_code(column: Column) -> bool:
    """Words that never repeat: one or two in the first column, or elsewhere one with a digit."""
    alone = len(column.dataset.table.columns) == 1 and column.dataset.vectors is None
    if alone or not column.worded or not column.unique or column.distinct < 3:
        return False
    if column.first:
        return column.share(r"^\S+( \S+)?$") == 1
    return column.share(r"^\S+$") == 1 and is_numbered(column)


def is_row_counter(column: Column) -> bool:
    """1, 2, 3: also shuffled, with rows removed, or starting again for each group."""
    if column.worded or not column.whole:
        return False
    if np.ptp(column.levels) < 6:
        return column.first and column.rises and bool((np.diff(column.numbers) == 1).all())
    if not column.unique:
        steps = np.diff(cells.parse_numbers(column.dataset.table[column.name].iloc[:1000]))
        return bool(max(np.mean(steps == 1), np.mean(steps == -1)) > 0.7)
    numbers = cells.column_numbers(column.dataset, column.name)
    steps, ranked = np.diff(numbers), np.diff(np.sort(numbers))
    if (steps == steps[0]).all() and len(numbers) >= (7 if abs(steps[0]) == 1 else 30):
        return True
    # Amounts so crowded that many are 1 apart would also be equal, half as often.
    return bool(np.sum(ranked == 1) >= 12 * (1 + np.sum(ranked == 0)))


def is_saved_index(column: Column) -> bool:
    """pandas and R write their row index first and with no name, or with `X` the second time."""
    names = column.dataset.table.columns
    leading = column.first or column.title.startswith("unnamed 0")  # what pandas calls it then
    if column.worded or not (leading and column.whole) or column.levels[0] < 0 or len(names) < 2:
        return False
    if not column.is_named(Hint.UNNAMED):
        return column.title == "x" and column.rises and "y" not in map(str.lower, names)
    others_named = not Hint.UNNAMED.fits(name_words(names[-1]))
    return column.rises or (others_named and column.varied > 0.2)


def is_numbered(column: Column) -> bool:
    """Tell whether words are told apart by a number, as in "mouse 7"."""
    return column.unique and column.share(r"\d") > 0.9


def tells_rows_apart(column: Column) -> bool:
    """Ids that repeat name something else, such as the patient whom a sample came from."""
    ids = cells.column_text(column.dataset, column.name)
    filled = ids[ids != ""]
    return filled.is_unique and len(filled) > len(ids) / 2


def _are_serial_numbers(column: Column) -> bool:
    """Unlike amounts, they are in order, or long and all of one length."""
    if column.first and (column.rises or column.title in ("no", "nr", "#")):
        return True
    return column.digits >= (5 if column.first else 6) or is_row_counter(column)
