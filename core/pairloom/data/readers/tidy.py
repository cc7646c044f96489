"""Take out of a table what is not data: empty rows, repeated headers, totals and footnotes."""

import numpy as np
import pandas as pd
import pyarrow as pa

from pairloom.data.dataset import Dataset
from pairloom.data.original import Original
from pairloom.data.readers.grid import Header, skipped, unique_names
from pairloom.data.readers.summaries import footnote_rows, summary_rows
from pairloom.data.wording import counted, listed


def tidy_table(name: str, header: Header, body: pa.Table) -> tuple[Dataset, np.ndarray, list[int]]:
    """Return the samples under their column names, and their rows and columns in `body`."""
    padding = [""] * body.num_columns
    table = body.rename_columns([str(index) for index in range(body.num_columns)]).to_pandas()
    keep = [
        index
        for index, (column, title) in enumerate(zip(table, header.names + padding, strict=False))
        if title.strip() or (table[column].str.strip() != "").any()
    ]
    names, units, types = (
        [padded[index].strip() for index in keep]
        for padded in (row + padding for row in (header.names, header.units, header.types))
    )
    table = table.iloc[:, keep].set_axis(unique_names(names), axis=1)

    footnotes = footnote_rows(table)
    below = skipped(table.take(footnotes).to_numpy().tolist(), "below the table")
    empty = _rows_equal_to(table, [""] * len(keep))
    repeats = np.union1d(_rows_equal_to(table, names), _rows_equal_to(table, units))
    repeats = np.setdiff1d(repeats if len(keep) > 1 else repeats[:0], empty)
    table = _without(table, [*empty, *repeats, *footnotes])
    summaries = table.take(summary_rows(table))
    table = _without(table, summaries.index.tolist())

    notes = list(header.notes)
    if len(empty):
        notes.append(f"Skipped {counted(len(empty), 'empty row')}.")
    if len(repeats):
        notes.append(f"Skipped {counted(len(repeats), 'repeat')} of the header row.")
    if len(summaries):
        labels = dict.fromkeys(" ".join(row[:3]) for row in summaries.to_numpy())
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
        if len(rows):
            rows = rows[(table[column].iloc[rows].str.strip() == cell).to_numpy()]
    return rows
