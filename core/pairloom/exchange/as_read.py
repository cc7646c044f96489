"""A dataset's columns as its file had them, as far as each kind of export can hold them."""

import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pairloom.data import Dataset, Role, Schema, cells, column_numbers
from pairloom.data.readers.records import flattened, spelled
from pairloom.data.wide import arrow_columns

# No leading zero and at most 15 digits, so that a code keeps every character.
WHOLE = r"^-?(0|[1-9]\d{0,14})$"
MEASURED = r"^[+-]?(0|[1-9]\d{0,14})?([.,]\d+)*([eE][+-]?\d+)?$"
SHEET_TYPES = {
    r"^(TRUE|FALSE)$": pa.bool_(),
    r"^\d{4}-\d\d-\d\d$": pa.date32(),
    r"^\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d+)?)?$": pa.timestamp("us"),
}
"""How a workbook's typed cells are spelled in the table."""
NO_TIME = r" 00:00:00(\.0+)?$"
Columns = dict[str, pa.ChunkedArray]


def text_columns(dataset: Dataset) -> Columns:
    """The table as it was typed, with the column that its vectors came from."""
    columns = _table_columns(dataset)
    for name, column in _flat(dataset).items():
        if pa.types.is_timestamp(column.type):
            text = spelled(column)
            only_dates = pc.all(pc.match_substring_regex(text, NO_TIME)).as_py()
            columns[name] = pc.replace_substring_regex(
                text, NO_TIME if only_dates else r"\.0+(Z|[+-]\d{4})?$", "" if only_dates else r"\1"
            )
        elif pa.types.is_duration(column.type):
            columns[name] = pa.chunked_array([pa.array(column.to_pandas().astype("str"))])
    if vectors := dataset.original.vector_column:
        columns[vectors] = spelled(columns[vectors])
    return columns


def excel_cells(dataset: Dataset, schema: Schema) -> Columns:
    """The cells of text columns that Excel stores as numbers, dates or booleans; null elsewhere."""
    if dataset.original.types is None:
        return _inferred(dataset, schema)
    storable = (pa.types.is_primitive, pa.types.is_decimal)
    return {
        name: column
        for name, column in _flat(dataset).items()
        if any(is_kind(column.type) for is_kind in storable)
    }


def typed_columns(dataset: Dataset, schema: Schema) -> Columns:
    """The columns with the file's own types or, if it had none, those that their cells allow."""
    columns, original = _table_columns(dataset), dataset.original
    if original.types is None:
        for name, typed in _inferred(dataset, schema).items():
            gaps = cells.is_missing(cells.trimmed(dataset.table[name]))
            if (np.asarray(typed.is_valid()) | gaps).all() and not gaps.all():
                columns[name] = typed
        return columns
    restored = {}
    for field in original.types:
        if field.name in original.cells:
            column = original.cells[field.name]
        elif (column := columns.get(field.name)) is None:
            continue
        elif pa.types.is_large_string(column.type):
            column = pc.if_else(pc.equal(column, ""), None, column)
        restored[field.name] = column.cast(field.type)
    own = flattened(pa.table(restored)).column_names
    return {name: column for name, column in columns.items() if name not in own} | restored


def pandas_metadata(dataset: Dataset, renamed: dict[str, str]) -> dict[str, str] | None:
    """What pandas needs to restore its own types, such as Int64. An index stays a column."""
    types = dataset.original.types
    if types is None or not (about := types.pandas_metadata):
        return None
    columns = [
        column
        for column in about["columns"]
        if column["name"] in types.names and column["name"] not in renamed
    ]
    plain = {"index_columns": [], "column_indexes": [], "columns": columns}
    return {"pandas": json.dumps(about | plain)}


def _table_columns(dataset: Dataset) -> Columns:
    columns, original = list(arrow_columns(dataset.table).items()), dataset.original
    if (name := original.vector_column) and dataset.vectors is not None:
        vectors = original.cells.get(name)
        if vectors is None:
            lists = pa.FixedSizeListArray.from_arrays(
                dataset.vectors.ravel(), dataset.vectors.shape[1]
            )
            vectors = pa.chunked_array([lists])
        columns.insert(original.vector_position, (name, vectors))
    return dict(columns)


def _flat(dataset: Dataset) -> Columns:
    """The file's own typed cells for those of the table's columns that are spelled out."""
    table = flattened(pa.table(dict(dataset.original.cells)))
    named = zip(table.column_names, table.columns, strict=True)
    return {name: column for name, column in named if name in dataset.table}


def _inferred(dataset: Dataset, schema: Schema) -> Columns:
    typed = {
        name: _typed(dataset, name, schema.roles.get(name, Role.DISPLAY))
        for name, column in dataset.table.items()
        if not cells.is_numeric(column)
    }
    return {
        name: pa.chunked_array([column]) for name, column in typed.items() if column is not None
    }


def _typed(dataset: Dataset, name: str, role: Role) -> pa.Array | None:
    if role in (Role.ID, Role.IMAGE, Role.TEXT):
        return None
    text = cells.trimmed(dataset.table[name])
    whole, gaps = cells.matches(text, WHOLE), cells.is_missing(text)
    plain = whole if role in (Role.CATEGORY, Role.LABEL) else cells.matches(text, MEASURED)
    if dataset.original.sheet:
        plain = plain | cells.matches(text, r"^-?[\d.,]+%$")
        for pattern, kind in SHEET_TYPES.items():
            if (cells.matches(text, pattern) | gaps).all():
                with suppress(pa.ArrowInvalid):  # typed text may only look like a date
                    return pa.array(pd.Series(text, dtype="str").mask(gaps)).cast(kind)
    if role != Role.NUMBER and not (plain | gaps).all():
        return None
    numbers = pa.array(np.where(plain, column_numbers(dataset, name), np.nan), from_pandas=True)
    return numbers.cast(pa.int64()) if (whole | gaps).all() else numbers
