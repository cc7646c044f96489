"""Tables of thousands of short columns, where a call for each column costs more than its cells."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

FEWEST_COLUMNS, MOST_ROWS = 1000, 5000
BATCH_COLUMNS, SMALLEST_BATCH = 256, 8


def is_wide(n_rows: int, n_columns: int) -> bool:
    return n_columns >= FEWEST_COLUMNS and 0 < n_rows <= MOST_ROWS


def arrow_columns(table: pd.DataFrame) -> dict[str, pa.ChunkedArray]:
    """Like `pa.Table.from_pandas`, without the time that it takes to describe each column."""
    arrays = {name: pa.array(cells.array, from_pandas=True) for name, cells in table.items()}
    return {
        name: array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
        for name, array in arrays.items()
    }


def plain_floats(text: pa.Array | pa.ChunkedArray) -> np.ndarray | None:
    """Return the numbers of text spelled as a program would, quickly, or else None."""
    gaps = pc.is_in(text, pa.array(["", "NA"], text.type))
    if pc.any(gaps).as_py():
        text = pc.if_else(gaps, None, text)
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        pc.cast(text[:100], pa.float64())  # Arrow is slow to fail on a long column
        return np.asarray(pc.cast(text, pa.float64()))
    return None


def plain_columns(columns: Sequence[pa.ChunkedArray]) -> dict[int, np.ndarray]:
    """Return, by position, the numbers of most of a wide table's columns that hold nothing else."""
    found: dict[int, np.ndarray] = {}
    if not (columns and is_wide(len(columns[0]), len(columns))):
        return found

    def read(batch: list[int]) -> None:
        cells = pa.concat_arrays([chunk for at in batch for chunk in columns[at].chunks])
        is_text = pa.types.is_large_string(cells.type)
        numbers = plain_floats(cells) if is_text else np.asarray(cells, np.float64)
        if numbers is not None:
            numbers = np.where(np.isfinite(numbers), numbers, np.nan)
            found.update(zip(batch, numbers.reshape(len(batch), -1), strict=True))
        elif len(batch) > SMALLEST_BATCH:
            read(batch[: len(batch) // 2])
            read(batch[len(batch) // 2 :])

    kinds = [column.type for column in columns]
    for kind in {pa.large_string(), pa.float64(), pa.float32(), pa.int64(), pa.int32()} & {*kinds}:
        alike = [at for at, own in enumerate(kinds) if own == kind]
        for start in range(0, len(alike), BATCH_COLUMNS):
            read(alike[start : start + BATCH_COLUMNS])
    return found
