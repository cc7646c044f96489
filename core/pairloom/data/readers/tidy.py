"""Take out of a table what is not data: empty rows, repeated headers, totals and footnotes."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from pairloom.data.readers.grid import skipped, unique_names
from pairloom.data.wording import counted

FOOT_ROWS = 8
SUMMARY = r"(?i)(grand |sub)?(totals?|sum|summe|gesamt|mean|average|median|std?\.? ?dev|sd):?"


def tidy_table(header: list[str], body: pa.Table) -> tuple[pd.DataFrame, list[str]]:
    """Name the columns, and drop the rows and the unnamed columns that hold nothing."""
    header = header + [""] * (body.num_columns - len(header))
    table = body.rename_columns([str(index) for index in range(body.num_columns)]).to_pandas()
    keep = [
        index
        for index, column in enumerate(table)
        if header[index].strip() or (table[column].str.strip() != "").any()
    ]
    table = table.iloc[:, keep].set_axis(unique_names([header[index] for index in keep]), axis=1)
    last = table.tail(FOOT_ROWS).to_numpy().tolist()
    foot = last[len(last) - _foot_length(last) :]
    table = table.iloc[: len(table) - len(foot)]
    empty = _rows_equal_to(table, [""] * len(keep))
    repeats = _rows_equal_to(table, [header[index].strip() for index in keep])
    repeats = np.setdiff1d(repeats if len(keep) > 1 else repeats[:0], empty)
    notes = [f"Skipped {counted(len(empty), 'empty row')}."] if len(empty) else []
    if len(repeats):
        notes.append(f"Skipped {counted(len(repeats), 'repeat')} of the header row.")
    if notes:
        table = table.drop(index=np.concatenate([empty, repeats])).reset_index(drop=True)
    return table, notes + skipped(foot, "below the table")


def _rows_equal_to(table: pd.DataFrame, cells: list[str]) -> np.ndarray:
    rows = np.arange(len(table))
    for column, cell in zip(table, cells, strict=True):
        if len(rows):
            rows = rows[(table[column].iloc[rows].str.strip() == cell).to_numpy()]
    return rows


def _foot_length(rows: list[list[str]]) -> int:
    """Count the last rows that sum up the table, or are a remark set off by an empty row."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    length = remarks = 0
    for place, cells in enumerate(reversed(filled[1:]), 1):
        numbers = [re.fullmatch(r"[-+$€£]?[\W\deE]+", cell) for cell in cells[1:]]
        if numbers and all(numbers) and re.fullmatch(SUMMARY, cells[0]):
            length, remarks = place, 0
        elif len(cells) == 1 and " " in cells[0] and max(map(len, filled)) > 2:
            remarks += 1
        elif cells:
            break
        elif remarks:
            length, remarks = place - 1, 0
    return length
