"""JSON Lines, and JSON in each of the layouts that pandas writes."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from math import inf
from typing import Any

import pyarrow as pa
import pyarrow.json as arrow_json

from pairloom.data import limits
from pairloom.data.cells import cell_text
from pairloom.data.dataset import Dataset
from pairloom.data.readers.headers import unique_names
from pairloom.data.readers.options import AmbiguousFileError, ReadOptions
from pairloom.data.readers.records import flattened, spelled, typed_dataset
from pairloom.data.readers.vector_columns import holds_vectors
from pairloom.data.wording import listed, quoted
from pairloom.errors import InputError

PANDAS_DATE_NAME = re.compile(r"(?i)(_at|_time)$|^timestamp|^(modified|date|datetime)$")
DAY_IN_MILLISECONDS = 86_400_000
FEW_FIELDS = 10
MOST_EXACT = 2**53


def read_json(name: str, content: bytes, options: ReadOptions) -> Dataset:
    if options.orient not in (None, "columns", "index"):
        raise InputError(f"The JSON layout must be columns or index, not {quoted(options.orient)}.")
    if re.match(rb"\s*\{", content) and re.search(rb"\}[ \t]*[\r\n]\s*\{", content):
        limits.check_limit(name, content.count(b"}\n"), limits.MAX_ROWS, "rows")
        # Arrow wants one type a column; people mix 1.5 with "n.d."
        with suppress(pa.ArrowInvalid):
            return typed_dataset(name, _uniform_records(name, content), options)
        records = _parsed(name, content, by_line=True)
    else:
        records = _records(name, _parsed(name, content, by_line=False)[0], options.orient)
    table = _as_table(name, records)
    dataset = typed_dataset(name, table, options)
    for title, column in dataset.original.cells.items():
        if pa.types.is_boolean(column.type):  # spelled as in a column of mixed types
            dataset.table[title] = dataset.table[title].str.upper()
    return dataset


def _uniform_records(name: str, content: bytes) -> pa.Table:
    head = pa.py_buffer(content)[: content.find(b"\n", 1 << 20) + 1 or None]
    if re.search(rb":\s*-?\d{19}", head):
        raise pa.ArrowInvalid("Arrow would round a whole number this long")
    blocks = arrow_json.ReadOptions(block_size=1 << 24)
    guessed = arrow_json.read_json(pa.BufferReader(head), blocks).schema
    limits.check_shape(name, content.count(b"\n"), len(guessed))
    dates = [(field.name, pa.string()) for field in guessed if pa.types.is_timestamp(field.type)]
    table = arrow_json.read_json(
        pa.BufferReader(content), blocks, arrow_json.ParseOptions(pa.schema(dates))
    )
    table = flattened(table.select(list(dict.fromkeys(guessed.names + table.column_names))))
    columns = [
        spelled(cells) if pa.types.is_nested(cells.type) and not holds_vectors(cells) else cells
        for cells in table.columns
    ]
    return pa.table(columns, names=table.column_names)


def _parsed(name: str, content: bytes, by_line: bool) -> list[Any]:
    limits.check_limit(name, len(content), limits.MAX_LOOSE_BYTES, "bytes of mixed-type JSON")
    values = []
    decoder = json.JSONDecoder(parse_constant={"Infinity": inf, "-Infinity": -inf}.get)
    for number, line in enumerate(content.splitlines() if by_line else [content], 1):
        try:
            if line.strip():
                values.append(decoder.decode(line.decode()))
        except json.JSONDecodeError as error:
            place = number if by_line else error.lineno
            raise InputError(f"{name}, line {place:,}: not valid JSON ({error.msg}).") from error
    return values


def _records(name: str, document: Any, orient: str | None) -> list[Any]:
    """Turn a whole document into one object a row."""
    if _all(document, list):
        return _records(name, {"columns": [], "data": document}, orient)
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if isinstance(document.get("columns"), list) and _all(rows := document.get("data", []), list):
        titles = [cell_text(title) for title in document["columns"]]
        names = unique_names(titles + [""] * (max(map(len, rows)) - len(titles)))
        records = [dict(zip(names, row, strict=False)) for row in rows]
        return _with_index(document.get("index"), records)
    if len(tables := [value for value in document.values() if _all(value, dict)]) == 1:
        return tables[0]
    if _all(columns := list(document.values()), list):
        if len(lengths := {len(cells) for cells in columns}) > 1:
            raise InputError(f"{name}: its lists differ in length ({listed(sorted(lengths))}).")
        limits.check_shape(name, lengths.pop(), len(columns))
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    if not _all(columns, dict):
        return [document]
    inner = list(dict.fromkeys(key for cells in columns for key in cells))
    limits.check_limit(name, len(inner) * len(columns), limits.MAX_SHEET_CELLS, "cells")
    if (orient or _orient(name, document, inner)) == "index":
        outer = _in_order(list(document))
        return _with_index(outer, [document[key] for key in outer])
    inner = _in_order(inner)
    return _with_index(
        inner, [{c: cells.get(key) for c, cells in document.items()} for key in inner]
    )


def _in_order(keys: list[str]) -> list[str]:
    """An object's keys have no order, and tools sort them as 0, 1, 10, 11, 2."""
    counting = [str(row) for row in range(len(keys))]
    return counting if set(keys) == set(counting) else keys


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(x, kind) for x in values)


def _orient(name: str, document: dict[str, dict[str, Any]], inner: list[str]) -> str:
    """Rows are what is numbered, or else what mixes types, or else what there is more of."""
    numbered = [all(key.isdecimal() for key in keys) for keys in (inner, document)]
    across = ([cells.get(key) for cells in document.values()] for key in inner)
    mixed = [
        any(len({float if x is int else x for x in _kinds(cells)}) > 1 for cells in side)
        for side in (across, (cells.values() for cells in document.values()))
    ]
    for inner_are_rows, outer_are_rows in (numbered, mixed):
        if inner_are_rows != outer_are_rows:
            return "columns" if inner_are_rows else "index"
    if len(inner) >= len(document):
        return "columns"
    if len(inner) < FEW_FIELDS:
        return "index"
    problem = f"{name}: the rows could be {listed(document, 2)}, or {listed(inner, 2)}."
    raise AmbiguousFileError(problem, "orient", "index or --orient columns")


def _with_index(index: list[Any] | None, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Keep the rows' labels as a first column, unless they only count from 0."""
    if not index or list(map(str, index)) == list(map(str, range(len(index)))):
        return records
    title = unique_names([*records[0], "index"])[-1]
    return [{title: label} | record for label, record in zip(index, records, strict=True)]


def _as_table(name: str, records: list[Any]) -> pa.Table:
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f'{name} must hold one record a row, such as {{"id": "a", "size": 3}}.')
    return pa.table(dict(_columns(name, records)))


def _columns(name: str, records: list[dict], prefix: str = "") -> Iterator[tuple[str, pa.Array]]:
    """Yield a column for each field, nested ones under names such as user.age."""
    keys = dict.fromkeys(chain.from_iterable(records))
    limits.check_shape(name, len(records), len(keys))
    for key in keys:
        cells = [record.get(key) for record in records]
        kinds = _kinds(cells)
        if kinds == {dict}:
            yield from _columns(name, [cell or {} for cell in cells], f"{prefix}{key}.")
        else:
            yield prefix + key, _column(key, cells, kinds)


def _column(title: str, cells: list[Any], kinds: set[type]) -> pa.Array:
    """Give a column the one type that its cells have, or else spell them out."""
    if kinds in ({bool}, {float}, {str}):
        return pa.array(cells)
    exact = kinds <= {int, float} and all(abs(cell) < MOST_EXACT for cell in cells if cell)
    if not (kinds and exact):
        return pa.array([None if cell is None else _text(cell) for cell in cells], pa.string())
    return pa.array(cells) if float in kinds else _dated(title, pa.array(cells))


def _dated(title: str, whole: pa.Array) -> pa.Array:
    """Unless told otherwise, pandas writes dates as milliseconds since 1970."""
    values = whole.drop_null().to_numpy()
    dated = PANDAS_DATE_NAME.search(title) or not (values % DAY_IN_MILLISECONDS).any()
    return whole.cast(pa.timestamp("ms")) if dated and 1e11 < abs(values).max() < 5e12 else whole


def _kinds(cells: Iterable[Any]) -> set[type]:
    return set(map(type, cells)) - {type(None)}


def _text(cell: object) -> str:
    return f"[{', '.join(map(_text, cell))}]" if isinstance(cell, list) else cell_text(cell)
