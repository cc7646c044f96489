"""A column in which each cell is a whole vector."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairloom.data.cells import is_numeric, matches, trimmed
from pairloom.data.dataset import Dataset
from pairloom.data.wording import counted, quoted
from pairloom.errors import InputError

NUMBER = r"[-+]?[\d.]+([eE][-+]?\d+)?"
BRACKETED = rf"^[\[({{]\s*({NUMBER}[\s,;]+)+(\.\.\.[\s,]+)?{NUMBER}\s*[\])}}]$"
BARE = rf"^({NUMBER}[\s,;]+){{7,}}{NUMBER}$"


def holds_vectors(cells: pa.ChunkedArray) -> bool:
    """Tell vectors from other lists of numbers, such as tags, by their steady length."""
    item = getattr(cells.type, "value_type", pa.null())
    numeric = pa.types.is_floating(item) or pa.types.is_integer(item)
    if not numeric or pa.types.is_dictionary(cells.type) or cells.null_count == len(cells):
        return False
    lengths = np.asarray(pc.list_value_length(cells).drop_null())
    return np.median(lengths) > 1 and np.mean(lengths == np.median(lengths)) > 0.5


def stack_vectors(name: str, column: str, cells: pa.Array) -> np.ndarray:
    lengths = np.asarray(pc.fill_null(pc.list_value_length(cells), 0))
    width = int(np.median(lengths))
    if len(odd := np.flatnonzero(lengths != width)):
        raise InputError(
            f"{name}, row {odd[0] + 1:,}: the vector in {quoted(column)} has "
            f"{counted(lengths[odd[0]], 'number')}, but the others have {width:,}."
        )
    return np.asarray(pc.list_flatten(cells).cast(pa.float32(), safe=False)).reshape(-1, width)


def with_spelled_vectors(dataset: Dataset) -> Dataset:
    """Take a text column of cells such as [0.1, 0.2, 0.3] as the vectors."""
    for column, cells in dataset.table.items():
        if dataset.vectors is not None or is_numeric(cells):
            continue
        head = trimmed(cells.iloc[:20])
        if matches(head, f"{BRACKETED}|{BARE}").mean() <= 0.5:
            continue
        text = pc.utf8_trim(trimmed(cells), "[](){} \n")
        if matches(head, r"\.\.\.").any():
            raise InputError(
                f"{dataset.name}: the vectors in {quoted(column)} were saved cut short, with '...' "
                "for most of their numbers. Save them as Parquet or .npy instead."
            )
        lists = pc.ascii_split_whitespace(
            pc.replace_substring(pc.replace_substring(text, ",", " "), ";", " ")
        )
        if holds_vectors(
            lists := _numbers(dataset.name, column, pc.if_else(pc.equal(text, ""), None, lists))
        ):
            return replace(
                dataset,
                table=dataset.table.drop(columns=column),
                vectors=stack_vectors(dataset.name, column, lists),
                notes=(*dataset.notes, f"Took the column {quoted(column)} as each row's vector."),
            )
    return dataset


def _numbers(name: str, column: str, lists: pa.Array) -> pa.Array:
    try:
        return lists.cast(pa.list_(pa.float32()))
    except pa.ArrowInvalid as error:
        place = matches(pc.list_flatten(lists), rf"^{NUMBER}$").argmin()
        row = pc.list_parent_indices(lists)[place].as_py() + 1
        raise InputError(
            f"{name}, row {row:,}: the vector in {quoted(column)} is not all numbers."
        ) from error
