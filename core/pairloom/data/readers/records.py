"""Parquet, JSON Lines and ARFF: formats whose cells have types."""

import json
import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json as arrow_json
import pyarrow.parquet as pq

from pairloom.data import limits
from pairloom.data.dataset import Dataset
from pairloom.data.readers.grid import unique_names
from pairloom.data.readers.sheets import cell_text
from pairloom.data.readers.source import explained
from pairloom.data.readers.vector_columns import holds_vectors, stack_vectors
from pairloom.data.wording import listed, quoted
from pairloom.errors import InputError


def load_parquet(name: str, file: pa.NativeFile) -> pa.Table:
    """Read a Parquet file, whose few bytes can stand for very many cells, within the limits."""
    parquet = pq.ParquetFile(file)
    about = parquet.metadata
    limits.check_shape(name, about.num_rows, about.num_columns)
    groups = [about.row_group(index) for index in range(about.num_row_groups)]
    cells = sum(
        group.column(index).num_values for group in groups for index in range(about.num_columns)
    )
    limits.check_limit(name, cells, limits.MAX_CELLS, "cells")
    for batch in parquet.iter_batches(batch_size=64):
        size = max(
            batch.nbytes * about.num_rows // len(batch), sum(g.total_byte_size for g in groups)
        )
        limits.check_limit(name, size, limits.MAX_BYTES, "bytes once unpacked")
        break
    return parquet.read()


def typed_dataset(name: str, table: pa.Table) -> Dataset:
    """Keep numbers as numbers, take a column of lists as the vectors, and spell out the rest."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    names = unique_names(
        [name.replace("__index_level_0__", "index") for name in table.column_names]
    )
    columns, vectors, notes, unread, categorical = {}, None, [], [], []
    for column, cells in zip(names, table.columns, strict=True):
        kind = cells.type
        if vectors is None and holds_vectors(cells):
            vectors = stack_vectors(name, column, cells)
            notes.append(f"Took the column {quoted(column)} as each row's vector.")
        elif pa.types.is_floating(kind) or (pa.types.is_integer(kind) and not cells.null_count):
            columns[column] = cells
        elif (text := _as_text(cells)) is None:
            unread.append(column)
        else:
            columns[column] = text
            categorical += [column] * pa.types.is_dictionary(kind)
    if unread:
        notes.append(f"Did not read {listed(unread)}: it holds neither text nor numbers.")
    frame = pa.table(columns).to_pandas() if columns else pd.DataFrame(index=range(len(table)))
    return Dataset(name, frame, vectors, notes=tuple(notes), categorical=tuple(categorical))


def _as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    try:
        if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
            cells = pc.binary_join(cells.cast(pa.list_(pa.string())), ", ")
        return pc.fill_null(cells.cast(pa.large_string()), "")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def read_json(name: str, content: bytes) -> Dataset:
    """Read one record a line, or a list of records."""
    limits.check_limit(name, content.count(b"}\n"), limits.MAX_ROWS, "rows")
    try:
        table = _uniform_records(name, content)
    except pa.ArrowInvalid:  # Arrow wants one type a column; people mix 1.5 with "n.d."
        table = _mixed_records(name, content)
    if len(table) == 1 and all(pa.types.is_struct(kind) for kind in table.schema.types):
        raise InputError(f"{name} holds one nested object. Save it with one record a row.")
    return typed_dataset(name, table)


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
    return table.select(list(dict.fromkeys(guessed.names + table.column_names)))


def _mixed_records(name: str, content: bytes) -> pa.Table:
    limits.check_limit(name, len(content), limits.MAX_LOOSE_BYTES, "bytes of mixed-type JSON")
    whole = content.lstrip().startswith(b"[")
    records = []
    for number, line in enumerate([content] if whole else content.splitlines(), 1):
        try:
            record = json.loads(line.strip() or "[]", parse_int=str, parse_float=str)
        except json.JSONDecodeError as error:
            place = error.lineno if whole else number
            raise InputError(f"{name}, line {place:,}: not valid JSON ({error.msg}).") from error
        records += record if isinstance(record, list) else [record]
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f'{name} must hold one record a row, such as {{"id": "a", "size": 3}}.')
    limits.check_shape(name, len(records), len({key for record in records for key in record}))
    return pa.table(
        {key: _loose_column(cells) for key, cells in pd.json_normalize(records).items()}
    )


def _loose_column(cells: pd.Series) -> pa.Array:
    def text(cell: object) -> str:
        return f"[{', '.join(map(text, cell))}]" if isinstance(cell, list) else cell_text(cell)

    return pa.array(cells.map(text, na_action="ignore").astype("str"), pa.large_string())


def read_arff(name: str, content: bytes) -> Dataset:
    """Read Weka's format, dense or sparse, keeping what it declares to be categories."""
    import arff

    limits.check_limit(name, len(content), limits.MAX_LOOSE_BYTES, "bytes of ARFF")
    # The library has no date type, and dates are only shown.
    text = re.sub(r"(?im)^(@attribute\s+('.*?'|\S+)\s+)date\b.*$", r"\1string", content.decode())
    limits.check_shape(name, text.count("\n"), len(re.findall(r"(?im)^\s*@attribute", text)))
    with explained(name, "ARFF", arff.ArffException):
        parsed = arff.loads(text)
    names = unique_names([column for column, _ in parsed["attributes"]])
    table = pd.DataFrame(parsed["data"], columns=names, dtype=object).map(cell_text).astype("str")
    kinds = [kind for _, kind in parsed["attributes"]]
    nominal = [column for column, kind in zip(names, kinds, strict=True) if isinstance(kind, list)]
    return Dataset(name, table, categorical=tuple(nominal))
