"""From a file to a dataset."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from pairloom.data.dataset import Dataset
from pairloom.data.readers.delimited import read_delimited
from pairloom.data.readers.sheets import SHEET_SUFFIXES, read_sheet
from pairloom.data.readers.source import ReadOptions, explained, read_utf8
from pairloom.errors import InputError


def read_dataset(
    path: str | Path,
    *,
    sheet: str | None = None,
    metadata: str | Path | None = None,
    images: str | Path | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
) -> Dataset:
    """Read a file in any supported format."""
    dataset = _read(Path(path), ReadOptions(sheet, separator, decimal, encoding, header_row))
    if not dataset.n_rows:
        raise InputError(f"{dataset.name} has no rows of data.")
    return dataset


def read_table(path: str | Path, *, header_row: int | None = None) -> pd.DataFrame:
    """Read a table of text cells without their outer spaces. It may have no rows."""
    table = _read(Path(path), ReadOptions(header_row=header_row, decimal=".")).table
    return table.apply(lambda column: column.astype("str").str.strip())


def _read(path: Path, options: ReadOptions) -> Dataset:
    if path.suffix.lower() in SHEET_SUFFIXES:
        return read_sheet(path, options)
    with explained(path.name, "a table"):
        content, notes = read_utf8(path, options.encoding)
        if not content.strip():
            raise InputError(f"{path.name} is empty.")
        dataset = read_delimited(path.name, content, options)
    return replace(dataset, notes=(*notes, *dataset.notes))
