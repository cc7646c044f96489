"""Keeping text from running as a formula when a CSV file is opened in a spreadsheet."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# Cells that already start with apostrophes get one more, so that `unguarded` is an exact inverse.
_FORMULA = r"^'*(\s*[=+\-@]|[\t\r])"
_HARMLESS = r"(?i)^'*\s*([+-]+|[+-]([\d., ]*\d[.,]?(e[+-]?\d+)? ?%?|inf|infinity))\s*$"


def guard(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before cells that read as formulas. Signed numbers stay as they are."""
    risky = _risky(cells)
    if not pc.any(risky).as_py():
        return cells
    return pc.if_else(risky, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def unguarded(column: pd.Series) -> pd.Series:
    """Undo `guard`, on a column that was read from a file."""
    return column.mask(
        column.str.startswith("'") & np.asarray(_risky(pa.array(column, pa.string()))),
        column.str[1:],
    )


def _risky(cells: pa.Array) -> pa.Array:
    return pc.and_not(
        pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _HARMLESS)
    )
