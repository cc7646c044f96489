"""Writing a table as CSV, Excel or Parquet, a column at a time."""

import codecs
import io
import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from pairloom.data.wide import plain_columns
from pairloom.errors import InputError
from pairloom.exchange.spreadsheet import guard

KINDS = ("csv", "tsv", "xlsx", "parquet")
ROW_KINDS = (*KINDS, "h5ad")


def kind_of(path: Path | None, kinds: Sequence[str] = KINDS) -> str:
    """The kind of table that a file's name asks for. No name, or no ending, means CSV."""
    kind = path.suffix.lower().lstrip(".") if path else ""
    if kind in ("", "txt"):
        return "csv"
    if kind not in kinds:
        endings = ", ".join(f".{known}" for known in kinds)
        raise InputError(f"{path}: a table cannot be written as .{kind}. Use one of {endings}.")
    return kind


def write_table(
    rows: pd.DataFrame | Iterable[pd.DataFrame], file: IO[bytes], kind: str = "csv"
) -> None:
    """Write a table, whole or in blocks and without its index, as one of `KINDS`."""
    blocks = map(arrow_table, [rows] if isinstance(rows, pd.DataFrame) else rows)
    if kind == "xlsx":
        from pairloom.exchange.excel import write_excel

        write_excel(pa.concat_tables(blocks), file, (), {})
    elif kind == "parquet":
        first = next(blocks)
        with pyarrow.parquet.ParquetWriter(file, first.schema) as writer:
            for block in chain([first], blocks):
                writer.write_table(block)
    else:
        for index, block in enumerate(blocks):
            _write_delimited(block, file, kind, header=index == 0)


def write_text(table: pa.Table, file: IO[bytes], kind: str, units: Sequence[str] = ()) -> None:
    """Write CSV or TSV for people. Without a byte order mark, Excel garbles all but ASCII."""
    texts = [pa.array([*table.column_names, *units]), *filter(_is_text, table.columns)]
    saved = file is not getattr(sys.stdout, "buffer", None)
    if saved and any(pc.all(pc.string_is_ascii(cells)).as_py() is False for cells in texts):
        file.write(codecs.BOM_UTF8)
    if units:
        _write_delimited(pa.table([[unit] for unit in units], table.column_names), file, kind, True)
    _write_delimited(table, file, kind, header=not units)


def arrow_table(frame: pd.DataFrame) -> pa.Table:
    return pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """`frame` as a CSV file in memory."""
    buffer = io.BytesIO()
    write_table(frame, buffer)
    return buffer.getvalue()


def _is_text(column: pa.Array) -> bool:
    """Whether an Arrow column holds strings."""
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def _write_delimited(table: pa.Table, file: IO[bytes], kind: str, header: bool) -> None:
    separator = "\t" if kind == "tsv" else ","

    # Arrow quotes all text or none, and the numbers of a typed file are text here too.
    def quoting(columns: list[pa.Array]) -> str:
        special = (pc.match_substring_regex(cells, f'["\r\n{separator}]') for cells in columns)
        return "needed" if any(pc.any(found).as_py() for found in special) else "none"

    names = guard(pa.array(table.column_names, pa.string()))
    columns = table.columns
    numbers = plain_columns(columns)
    worded = [at for at, column in enumerate(columns) if at not in numbers and _is_text(column)]
    for at in worded:
        columns[at] = guard(columns[at])
    options = pyarrow.csv.WriteOptions(
        include_header=header,
        delimiter=separator,
        quoting_header=quoting([names]),
        quoting_style=quoting([columns[at] for at in worded]),
    )
    pyarrow.csv.write_csv(pa.table(columns, names=names.to_pylist()), file, options)
