"""Take out of a table what is not data: empty rows, repeated headers, totals and footnotes."""

import numpy as np
import pandas as pd
import pyarrow as pa

from pairloom.data.dataset import Dataset
from pairloom.data.original import Original
from pairloom.data.readers.footnotes import footnote_rows
from pairloom.data.readers.headers import Header, skipped, unique_names
from pairloom.data.readers.row_kinds import cells_of
from pairloom.data.readers.summaries import summary_rows
from pairloom.data.wording import counted, listed


def tidy_table(name: str, header: Header, body: pa.Table) -> tuple[Dataset, np.ndarray, list[int]]:
    """Return the samples under their column names, and their rows and columns in `body`."""
    padding = [""] * body.num_columns
    keep = [
        index
        for index, title in enumerate((header.names + padding)[: body.num_columns])
        if title.strip() or (body.column(index).to_pandas().str.strip() != "").any()
    ]
    names, units, types = (
        [padded[index].strip() for index in keep]
        for padded in (row + padding for row in (header.names, header.units, header.types))
    )
    table = body.select(keep).rename_columns(unique_names(names)).to_pandas()

    footnotes = footnote_rows(table)
    below = skipped(cells_of(table, footnotes), "below the table")
    empty = _rows_equal_to(table, [""] * len(keep))
    repeats = np.union1d(_rows_equal_to(table, names), _rows_equal_to(table, units))
    repeats = np.setdiff1d(repeats if len(keep) > 1 else repeats[:0], empty)
    table = _without(table, [*empty, *repeats, *footnotes])
    summaries = cells_of(table, summing := summary_rows(table))
    table = _without(table, table.index[summing].tolist())

    notes = list(header.notes)
    if len(empty):
        notes.append(f"Skipped {counted(len(empty), 'empty row')}.")
    if len(repeats):
        notes.append(f"Skipped {counted(len(repeats), 'repeat')} of the header row.")
    if len(summaries):
        labels = dict.fromkeys(" ".join(row[:3]) for row in summaries)
        notes.append(f"Skipped {counted(len(summaries), 'summary row')}: {listed(labels, 4)}.")
    categorical = tuple(table.columns[np.isin(types, ["d", "discrete"])])
    original = Original({column: unit for column, unit in zip(table, units, strict=True) if unit})
    dataset = Dataset(
        name,
        table.reset_index(drop=True),
        notes=(*notes, *below),
        categorical=categorical,
        original=original,
    )
    return dataset, table.index.to_numpy(), keep


def _without(table: pd.DataFrame, rows: list[int]) -> pd.DataFrame:
    return table.drop(index=rows) if rows else table


def _rows_equal_to(table: pd.DataFrame, cells: list[str]) -> np.ndarray:
    rows = np.arange(len(table))
    for column, cell in zip(table, cells, strict=True):
        if not len(rows := rows[(table[column].iloc[rows].str.strip() == cell).to_numpy()]):
            break
    return rows
