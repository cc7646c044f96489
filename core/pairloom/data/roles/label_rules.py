"""The rules that find the column of known classes."""

from pairloom.data.roles.column import FEW_LEVELS, Column
from pairloom.data.roles.name_hints import Hint
from pairloom.data.roles.table import Table
from pairloom.data.schema import FEATURE_ROLES, Role

MAX_CLASSES, MAX_OUTCOMES = 200, 10


def find_label(table: Table, barred: set[str]) -> Column | None:
    """Go by the name, and failing that look at either end of the table."""
    used = table.having(*FEATURE_ROLES)
    candidates = [
        column
        for name, column in table.columns.items()
        if name not in barred
        and table.roles[name] not in (Role.ID, Role.IMAGE)
        and _could_be_classes(column)
        and (table.has_content or any(other is not column for other in used))
    ]
    if "x" in map(str.lower, table.columns):
        candidates = [column for column in candidates if column.title != "y"]
    for hint in (Hint.LABEL, Hint.CLASSES, Hint.GROUPING):
        for column in candidates:
            if _is_named_as_classes(column, hint):
                return column
    for column in used[-1:] + used[:1]:
        if column not in candidates or table.roles[column.name] == Role.TEXT:
            continue
        others = [other for other in used if other is not column]
        if _is_outcome(column) or _is_odd_one_out(table, column, others):
            return column
    return None


def _could_be_classes(column: Column) -> bool:
    if column.distinct < 2 or (column.varied > 0.5 and column.filled >= 0.5):
        return False
    if not column.numeric:
        return True
    # Classes are numbered from about 0 with few holes; amounts are not.
    numbered = column.levels[-1] <= max(2 * column.distinct, FEW_LEVELS)
    return column.whole and column.distinct <= MAX_CLASSES and (numbered or column.distinct <= 5)


def _is_named_as_classes(column: Column, hint: Hint) -> bool:
    """Under "bird species", words are species but numbers are counts of them."""
    noun = hint == Hint.CLASSES and not column.numeric
    return column.is_named(hint) or (noun and hint.ends(column.title))


def _is_outcome(column: Column) -> bool:
    return column.is_named(Hint.OUTCOME) and column.repeats(MAX_OUTCOMES)


def _is_odd_one_out(table: Table, column: Column, others: list[Column]) -> bool:
    """The only category of words; or, with no header, by far the coarsest numbers."""
    if column.numeric:
        finer = (other.distinct > 2 * column.distinct or not other.whole for other in others)
        return column.is_named(Hint.UNNAMED) and len(others) >= 3 and all(finer)
    kinds = {Role.NUMBER if other.numeric else table.roles[other.name] for other in others}
    enough = table.has_content or len(others) >= 4 or kinds == {Role.TEXT}
    return enough and Role.CATEGORY not in kinds
