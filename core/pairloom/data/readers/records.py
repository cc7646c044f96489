"""Tables whose columns have types, as in Parquet."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pairloom.data import limits
from pairloom.data.dataset import Dataset
from pairloom.data.original import Original
from pairloom.data.readers.headers import unique_names
from pairloom.data.readers.options import ReadOptions
from pairloom.data.readers.vector_columns import holds_vectors, is_text, vector_column, with_vectors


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


def with_range_index(table: pa.Table) -> pa.Table:
    """Make a column of evenly spaced ids, which pandas stores only as a first, last and step."""
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict):
            ids = range(index["start"], index["stop"], index["step"])
            if len(ids) == len(table) and (index["name"] or ids != range(len(table))):
                column = pa.array(np.arange(ids.start, ids.stop, ids.step))
                return table.add_column(0, str(index["name"] or "index"), column)
    return table


def flattened(table: pa.Table) -> pa.Table:
    """Make nested fields into columns such as user.age."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def typed_dataset(name: str, table: pa.Table, options: ReadOptions) -> Dataset:
    """Keep numbers as numbers, take a column of lists as the vectors, and spell out the rest."""
    titles = unique_names([x.replace("__index_level_0__", "index") for x in table.column_names])
    metadata = table.schema.metadata
    table = table.rename_columns(titles).replace_schema_metadata(metadata)
    flat = flattened(table)
    columns = dict(zip(unique_names(flat.column_names), flat.columns, strict=True))
    chosen = vector_column(name, columns, options)
    shown = {
        title: cells if _is_plain_number(cells) else spelled(cells).fill_null("")
        for title, cells in columns.items()
        if title != chosen
    }
    kept = {
        title: cells
        for title, cells in zip(titles, table.columns, strict=True)
        if title != chosen and not (_is_plain_number(cells) or _is_plain_text(cells))
    }
    dataset = Dataset(
        name,
        pa.table(shown).to_pandas() if shown else pd.DataFrame(index=range(len(table))),
        categorical=tuple(title for title in shown if pa.types.is_dictionary(columns[title].type)),
        original=Original(types=table.schema, cells=kept),
    )
    if chosen is None:
        return dataset
    return with_vectors(dataset, chosen, columns[chosen], list(columns).index(chosen))


def spelled(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return a column of any type as text."""
    text = pa.large_string()
    try:
        if pa.types.is_nested(cells.type):
            joined = pc.binary_join(cells.cast(pa.list_(pa.string())), ", ")
            if holds_vectors(cells):
                joined = pc.binary_join_element_wise("[", joined, "]", "")
            return joined.cast(text)
        return cells.cast(text)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        pass
    return pa.chunked_array([list(map(_spelled_cell, cells.to_pylist()))], text)


def _spelled_cell(cell: object) -> str | None:
    if isinstance(cell, bytes):
        return f"({len(cell):,} bytes)"
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=_spelled_cell)
    return None if cell is None else str(cell)


def _is_plain_number(cells: pa.ChunkedArray) -> bool:
    return pa.types.is_floating(cells.type) or (
        pa.types.is_integer(cells.type) and not cells.null_count
    )


def _is_plain_text(cells: pa.ChunkedArray) -> bool:
    """Tell whether the table's blank cells can only have been nulls."""
    return is_text(cells) and not pc.any(pc.equal(cells, "")).as_py()
