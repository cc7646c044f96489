"""What the cells of a column mean: text, numbers or categories."""

import datetime
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pairloom.data.dataset import Dataset
from pairloom.data.wide import plain_floats

MISSING = (
    *("", "na", "n/a", "n.a.", "nan", "null", "none", "nil", "missing", "<na>", "(blank)", "\\n"),
    *("?", ".", "-", "--", "---", "–", "—", "#n/a", "#na", "#null!", "#div/0!", "#value!", "#num!"),
)
PLAIN_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
"""A number such as 1,234, whose mark may separate decimals or thousands."""
COMMA_NUMBER = r"^[+-]?((\d*|[1-9]\d{0,2}(\.\d{3})+),\d+([eE][+-]?\d+)?|[1-9]\d{0,2}(\.\d{3}){2,})$"
GROUPED_NUMBER = r"^[+-]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$"
WITH_UNIT = r"^(?P<number>[-+]?[\d.,]*\d)\pZ?(?P<unit>[\pL°℃][\pL°/²³]{0,7})$"
UNMEASURED = (
    r"(?i)^[(\[]?([<>≤≥~]=? ?([-\d.,e]+|l?lo[dq])|n[./]? ?d\.?|b?d\.?l\.?|lo[dq]|[+-]?inf|#.+"
    r"|unknown|fail(ed)?|pending|error|invalid|undetermined|died|dead|lost|excluded|tbd|qns"
    r"|no (data|sample)|not (detected|done|measured|tested))[)\]]?$"
)
"""What people write where a measurement failed."""
# Each rewrite removes one way of dressing a number: a sign, a currency, grouping by spaces.
DECORATIONS = (
    (r"^[−–]", "-"),
    (r"^\((.*\d.*)\)$", r"-\1"),
    (r"^([+-]?)[$€£¥₹][\pZ]*|[\pZ]*[$€£¥₹%]$", r"\1"),
    (r"(\d)[\pZ'’](\d{3})", r"\1\2"),
    (r"(\d)[\pZ'’](\d{3})", r"\1\2"),
    (r"^([\d.,]+)-$", r"-\1"),
)


def is_numeric(cells: pd.Series) -> bool:
    """Tell whether the file stored this column as numbers rather than as text."""
    return cells.dtype.kind in "fiu"


def cell_text(cell: object) -> str:
    """Spell a typed cell as a person would have typed it."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18:
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return "" if cell is None else str(cell)


def trimmed(cells: pd.Series) -> pa.Array:
    """Return cells as Arrow text without their outer spaces, and "" where there is none."""
    text = pc.cast(pa.array(cells, from_pandas=True), pa.large_string())
    return pc.utf8_trim_whitespace(pc.fill_null(text, ""))


def is_missing(text: pa.Array) -> np.ndarray:
    return np.asarray(pc.is_in(pc.utf8_lower(text), pa.array(MISSING, text.type)))


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(text, pattern))


def bare_numbers(text: pa.Array) -> pa.Array:
    """Strip what people put around numbers, including a unit if the cells agree on one."""
    if not (matches(text, r"[^\d.,eE+-]|-$") & matches(text, "^[^A-Za-z]*[0-9０-９]")).any():
        return text
    text = pc.if_else(matches(text, "[０-９]"), pc.utf8_normalize(text, "NFKC"), text)
    for pattern, replacement in DECORATIONS:
        text = pc.replace_substring_regex(text, pattern, replacement)
    units = pc.extract_regex(text, WITH_UNIT).drop_null()
    if (
        len(units) > matches(text, r"^[-+.,\d]+$").sum()
        and len(pc.unique(pc.struct_field(units, "unit"))) == 1
    ):
        text = pc.replace_substring_regex(text, WITH_UNIT, r"\1")
    return text


def plain_numbers(cells: pd.Series) -> np.ndarray | None:
    """Return the numbers of a column spelled as a program would, quickly, or else None."""
    if is_numeric(cells):
        return cells.to_numpy(dtype=np.float64, na_value=np.nan)
    return plain_floats(pa.array(cells, from_pandas=True))


def parse_numbers(cells: pd.Series, decimal_comma: bool = False) -> np.ndarray:
    """Return finite numbers, and NaN elsewhere. `decimal_comma` only settles cells like 1,234."""
    numbers = None if decimal_comma else plain_numbers(cells)
    if numbers is None:
        codes, spellings = pd.factorize(cells, use_na_sentinel=False)
        numbers = _spelled_numbers(trimmed(pd.Series(spellings)), decimal_comma)[codes]
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _spelled_numbers(text: pa.Array, decimal_comma: bool) -> np.ndarray:
    percent = np.asarray(pc.ends_with(text, "%"))
    text = bare_numbers(text)
    comma = np.where(matches(text, EITHER_WAY), decimal_comma, matches(text, COMMA_NUMBER))
    swapped = pc.replace_substring(pc.replace_substring(text, ".", ""), ",", ".")
    text = pc.if_else(comma, swapped, text)
    text = pc.if_else(matches(text, GROUPED_NUMBER), pc.replace_substring(text, ",", ""), text)
    numbers = pc.cast(pc.if_else(matches(text, PLAIN_NUMBER), text, None), pa.float64())
    return np.asarray(numbers) / np.where(percent, 100, 1)


def column_text(dataset: Dataset, column: str) -> pd.Series:
    """Return a column as text without outer spaces, whatever type the file gave it."""
    return pd.Series(trimmed(dataset.table[column]), dtype="str", name=column)


def column_numbers(dataset: Dataset, column: str) -> np.ndarray:
    """Return a column as floats, with NaN where a cell is missing or is not a number."""
    if column in dataset.parsed:
        return dataset.parsed[column].copy()
    return parse_numbers(dataset.table[column], column in dataset.decimal_comma)


def number_matrix(dataset: Dataset, columns: Sequence[str]) -> np.ndarray:
    """Return several columns as float32 rows."""
    by_column = np.empty((len(columns), dataset.n_rows), np.float32)
    for index, column in enumerate(columns):
        by_column[index] = column_numbers(dataset, column)
    return np.ascontiguousarray(by_column.T)


def sampled_numbers(dataset: Dataset, columns: Sequence[str], rows: np.ndarray) -> np.ndarray:
    """Return (rows, columns) floats, without reading the other rows of a long table."""

    def sampled(name: str) -> np.ndarray:
        if name in dataset.parsed:
            return dataset.parsed[name][rows]
        return parse_numbers(dataset.table[name].iloc[rows], name in dataset.decimal_comma)

    return np.array([sampled(name) for name in columns]).reshape(len(columns), len(rows)).T


def category_key(name: str) -> str:
    """Words match whatever their case. Short codes do not: a and A, or Aa and aa, often differ."""
    name = " ".join(unicodedata.normalize("NFKC", name).split())
    return name if len(name) < 3 else name.casefold().removesuffix(".")


def column_codes(dataset: Dataset, column: str) -> tuple[np.ndarray, list[str]]:
    """Return each row's category (-1 if missing) and the categories' names, in natural order."""
    codes, spellings = pd.factorize(dataset.table[column], use_na_sentinel=False)
    text = trimmed(pd.Series(spellings))
    names = pd.Series(text, dtype="str")
    keys = names.map(category_key)
    missing = is_missing(text) & (keys != "none")  # a fair answer to "Treatment?"
    keys = keys.mask(names == "" if column in dataset.categorical else missing)
    # The commonest spelling names a category, so that the order of the rows has no say.
    uses = pd.DataFrame({"count": np.bincount(codes), "title": names.str.istitle(), "name": names})
    ranked = uses.sort_values(list(uses), ascending=False)["name"]
    names = ranked.groupby(keys).transform("first").sort_index()
    distinct = names.dropna().drop_duplicates()
    numbers = parse_numbers(distinct, column in dataset.decimal_comma)
    order = pd.DataFrame({"number": numbers, "name": distinct}).sort_values(["number", "name"])
    categories = pd.Index(order["name"])
    return categories.get_indexer(names)[codes], categories.tolist()


def hardly_varies(numbers: np.ndarray) -> bool:
    """Tell whether numbers are all the same, but for the rounding errors of floating point."""
    low, high = numbers.min(initial=np.inf), numbers.max(initial=-np.inf)
    if low >= high:
        return True
    size, span = max(high, -low), high - low
    if size < 1e-12:
        # What is left of a zero is a small multiple of a power of two; a p-value is not.
        digits = np.frexp(numbers)[0] * 256
        return bool(np.allclose(digits, digits.round(), rtol=1e-5, atol=0))
    if span > 1e-6 * size or (numbers == numbers.round()).all():
        return False
    return bool(span < 1e-13 * size or len(np.unique(numbers)) <= 8)  # double, or single precision
