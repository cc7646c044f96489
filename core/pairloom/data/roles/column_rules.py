"""The role that a column suggests by itself. The first of `RULES` that fits decides."""

from collections.abc import Callable

import numpy as np

from pairloom.data.cells import hardly_varies
from pairloom.data.roles import id_rules
from pairloom.data.roles.column import FEW_LEVELS, MAX_CATEGORIES, Column
from pairloom.data.roles.name_hints import Hint
from pairloom.data.schema import Role

DATE = (
    r"(?i)^(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?:\d\d(:\d\d)?"
    r"|(\w+,? )?(\d\d?\w{0,2}[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"\w*\.?[ -]\d+\w*(,? \d{4})?)"
    r"(,?[ T]\d\d?:\d\d.*| ?[ap]m)?$"
)
COMPACT_DATE = r"^(19|20)\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])$"
NOT_WORDS = (
    r"(?i)^(\w+://\S+|\S+@\S+\.\w+)$|\.(png|jpe?g|gif|bmp|tiff?|webp|hei[cf]|avif)$"
    r"|^\[([-+\d.e,\s]|nan)+\]$"
)
"""An address, the name of a picture, or a vector."""
SEVERAL_WORDS = r"\S\s+\S|[a-z][,;|][A-Za-z]|[^\x00-\x7f]"
FLAGS = ([0, 1], [1, 2], [-1, 1])


def is_empty(column: Column) -> bool:
    return not column.distinct


def is_date(column: Column) -> bool:
    """Dates and times, spelled out or as whole numbers."""
    if column.worded:
        return column.share(DATE) > 0.8
    if not column.whole:
        return False
    low, high = column.levels[[0, -1]]
    year = column.is_named(Hint.YEAR) and low >= 1500 and high <= 2100
    # Since 1970, in seconds to nanoseconds; or since 1900 in days, as spreadsheets count.
    epoch = any(low >= 6e8 * unit and high <= 2.5e9 * unit for unit in (1, 1e3, 1e6, 1e9))
    days = "date" in column.title.split() and low >= 20_000 and high <= 60_000
    compact = low > 1e7 and column.share(COMPACT_DATE) == 1
    return bool(year or days or compact or (epoch and column.is_named(Hint.MOMENT)))


def is_text(column: Column) -> bool:
    """Varied phrases in any script, rather than a few set ones or numbered names."""
    if column.numeric or column.share(SEVERAL_WORDS) < 0.05 or column.share(NOT_WORDS) >= 0.8:
        return False
    if column.distinct <= FEW_LEVELS and column.text.duplicated(keep=False).all():
        return False
    phrasing = column.phrasing
    if phrasing.words < 3 and id_rules.is_numbered(column):
        return False
    many = FEW_LEVELS if phrasing.words >= 5 else MAX_CATEGORIES
    varied = phrasing.count > many or (phrasing.varied > 0.5 and phrasing.count > 2)
    return varied and (phrasing.words >= 2.5 or (phrasing.words >= 1.5 and phrasing.shared > 0.5))


def is_bookkeeping(column: Column) -> bool:
    """How the data was gathered, such as a batch; occasional notes; addresses and file names."""
    if not column.worded:
        return column.whole and column.is_named(Hint.DESIGN) and column.repeats()
    design = column.is_named(Hint.DESIGN) or Hint.DESIGN.ends(column.title)
    remarks = column.is_named(Hint.REMARKS) and column.filled < 0.9
    return design or remarks or column.share(NOT_WORDS) > 0.8


def is_category(column: Column) -> bool:
    """Words or codes that repeat."""
    if not column.worded:
        return column.repeats() and is_code(column)
    few = column.repeats() or 1 < column.distinct <= 3
    if column.declared:
        return few or column.distinct <= FEW_LEVELS
    return few and column.filled > 0.3


def is_code(column: Column) -> bool:
    """Whole numbers that stand for something, and are no amount of it."""
    levels = column.levels
    if not column.whole:
        return False
    if column.padded or (levels.tolist() in FLAGS and column.varied <= 0.5):
        return True
    if levels[0] < 0 or len(levels) < 2:
        return False
    if column.is_named(Hint.CODE):
        return bool(column.digits >= 3 or column.repeats() or np.median(levels) >= 1000)
    if column.is_named(Hint.KIND):
        # Under "red channel", many different numbers are intensities.
        return column.varied <= 0.5 and (" " not in column.title or len(levels) <= FEW_LEVELS)
    # A few long numbers, used over and over, that are far apart and not in round steps.
    few = len(levels) <= FEW_LEVELS and column.varied <= 0.1
    scattered = np.ptp(levels) > 10 * len(levels) and (np.diff(levels) % 5).any()
    return bool(few and scattered and column.digits >= 3)


def is_amount(column: Column) -> bool:
    return not (column.worded or is_code(column) or _is_rounding_noise(column))


RULES: list[tuple[Callable[[Column], bool], Role]] = [
    (is_empty, Role.DISPLAY),
    (id_rules.is_identifier, Role.ID),
    (id_rules.is_row_counter, Role.DISPLAY),
    (id_rules.is_saved_index, Role.DISPLAY),
    (is_date, Role.DISPLAY),
    (id_rules.is_sample_name, Role.ID),
    (is_text, Role.TEXT),
    (id_rules.is_unique_code, Role.ID),
    (is_bookkeeping, Role.DISPLAY),
    (is_category, Role.CATEGORY),
    (is_amount, Role.NUMBER),
]


def column_role(column: Column, other_than: Role | None = None) -> Role:
    """A column that fits no rule is only shown, until the user says otherwise."""
    role = next((role for fits, role in RULES if role != other_than and fits(column)), Role.DISPLAY)
    return Role.DISPLAY if role == Role.ID and not id_rules.tells_rows_apart(column) else role


def _is_rounding_noise(column: Column) -> bool:
    """Spot a constant with rounding errors, such as a total of rounded shares."""
    levels = column.levels
    if len(levels) < 2 or hardly_varies(levels):
        return len(levels) > 1
    usual = np.median(column.numbers)
    off = np.abs(levels - usual).max() / abs(usual) if usual else np.inf
    few = len(levels) <= 7 and column.varied <= 0.25
    if few and usual in (1, 100):
        # Rounding errs both ways. A purity or a saturation only falls short of 100.
        return bool(off < (0.025 if levels[0] < usual < levels[-1] else 0.0015))
    if few and not column.whole and np.mean(column.numbers == usual) > 0.5:
        return bool(off < 2e-4)
    return any(np.abs(levels / total - 1).max() < 1e-5 for total in (1, 100))
