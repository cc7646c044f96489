"""A column in which each cell is a whole vector, as a list or spelled out."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pairloom.data.cells import is_numeric, matches, parse_numbers
from pairloom.data.dataset import Dataset
from pairloom.data.readers.options import AmbiguousFileError, ReadOptions
from pairloom.data.wide import arrow_columns
from pairloom.data.wording import counted, listed, quoted
from pairloom.errors import InputError

NO_COLUMN = "none"
NUMBER = r"[-+]?[\d.]+([eE][-+]?\d+)?"
INSIDE = rf"\s*({NUMBER}[\s,;]+)+(\.\.\.[\s,]+)?{NUMBER}\s*"
SPELLED = rf"^(\[{INSIDE}\]|\({INSIDE}\)|\{{{INSIDE}\}}|({NUMBER}[\s,;]+){{7,}}{NUMBER})$"
LONG = 8
HEAD_ROWS = 50


def is_text(cells: pa.ChunkedArray) -> bool:
    return pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)


def holds_vectors(cells: pa.ChunkedArray) -> bool:
    """Tell vectors from other lists of numbers, such as tags, by their steady length."""
    item = getattr(cells.type, "value_type", pa.null())
    numeric = pa.types.is_floating(item) or pa.types.is_integer(item)
    if not numeric or pa.types.is_dictionary(cells.type) or cells.null_count == len(cells):
        return False
    lengths = np.asarray(pc.list_value_length(cells).drop_null())
    return np.median(lengths) > 1 and np.mean(lengths == np.median(lengths)) > 0.5


def vector_column(
    name: str, columns: Mapping[str, pa.ChunkedArray], options: ReadOptions
) -> str | None:
    """Return the column to take as the vectors. If there are several, the user must choose."""
    chosen = options.vectors
    if chosen == NO_COLUMN and chosen not in columns:
        return None
    heads = {
        column: head
        for column, cells in columns.items()
        if (head := _first_vectors(name, column, cells)) is not None
    }
    if chosen is not None:
        if chosen in heads:
            return chosen
        problem = f"{name} has no column of vectors called {quoted(chosen)}."
    elif options.usual_vectors in heads:
        return options.usual_vectors
    else:
        found = [column for column, head in heads.items() if _stands_for_rows(head, columns)]
        if len(found) < 2:
            return next(iter(found), None)
        problem = f"{name} has several columns of vectors: {listed(found)}. Which is compared?"
    raise AmbiguousFileError(problem, "vectors", "COLUMN", list(heads))


def with_vectors(dataset: Dataset, column: str, cells: pa.ChunkedArray, position: int) -> Dataset:
    """Take `cells` as the vectors, keeping them for the export unless the vectors are the same."""
    lists = _split(dataset.name, column, cells) if is_text(cells) else cells
    lengths = np.asarray(pc.fill_null(pc.list_value_length(lists), 0))
    width = int(np.median(lengths))
    if len(odd := np.flatnonzero(lengths != width)):
        raise InputError(
            f"{dataset.name}, row {odd[0] + 1:,}: the vector in {quoted(column)} has "
            f"{counted(lengths[odd[0]], 'number')}, but the others have {width:,}."
        )
    kept = dict(dataset.original.cells)
    if is_text(cells) or cells.type.value_type != pa.float32():
        kept[column] = cells
    numbers = pc.list_flatten(lists).cast(pa.float32(), safe=False)
    return replace(
        dataset,
        vectors=np.asarray(numbers).reshape(-1, width),
        notes=(*dataset.notes, f"Took the column {quoted(column)} as each row's vector."),
        original=replace(
            dataset.original, cells=kept, vector_column=column, vector_position=position
        ),
    )


def with_spelled_vectors(dataset: Dataset, options: ReadOptions) -> Dataset:
    """Take a text column of cells such as [0.1, 0.2, 0.3] as the vectors."""
    table = dataset.table
    columns = arrow_columns(table.drop(columns=list(dataset.parsed)))
    if (column := vector_column(dataset.name, columns, options)) is None:
        return dataset
    dataset = replace(dataset, table=table.drop(columns=column))
    return with_vectors(dataset, column, columns[column], table.columns.get_loc(column))


def _first_vectors(name: str, column: str, cells: pa.ChunkedArray) -> list[list[float]] | None:
    head = cells[:HEAD_ROWS]
    if is_text(cells):
        # Most columns are ruled out by one cell, far sooner than by the pattern.
        if not any(
            len(cell or "") > 4 and set(cell) & set("[({ ,;") for cell in head[:5].to_pylist()
        ):
            return None
        spelled = matches(text := pc.utf8_trim_whitespace(head.fill_null("")), SPELLED)
        if spelled.mean() <= 0.5:
            return None
        cells = head = _split(name, column, pc.if_else(spelled, text, None))
    return head.drop_null().to_pylist() if holds_vectors(cells) else None


def _stands_for_rows(vectors: list[list[float]], columns: Mapping[str, pa.ChunkedArray]) -> bool:
    """A few numbers may be a band that rows share, or a range or place beside the measurements."""
    width = max(map(len, vectors), default=LONG)
    if width >= LONG:
        return True
    if 2 * len(set(map(tuple, vectors))) <= len(vectors) > 4:
        return False
    return width > 3 or not any(_is_measured(cells[:HEAD_ROWS]) for cells in columns.values())


def _is_measured(cells: pa.ChunkedArray) -> bool:
    """Tell whether a column holds numbers other than ids, which are whole and never repeat."""
    if not (is_text(cells) or is_numeric(cells.to_pandas())):
        return False
    numbers = parse_numbers(cells.to_pandas())
    numbers = numbers[np.isfinite(numbers)]
    return bool((numbers % 1).any()) or LONG < len(np.unique(numbers)) < len(numbers)


def _split(name: str, column: str, cells: pa.ChunkedArray) -> pa.ChunkedArray:
    text = pc.utf8_trim(cells.fill_null(""), "[](){} \t\r\n")
    if matches(text[:HEAD_ROWS], r"\.\.\.").any():
        raise InputError(
            f"{name}: the vectors in {quoted(column)} were saved cut short, with '...' "
            "for most of their numbers. Save them as Parquet or .npy instead."
        )
    spaced = pc.replace_substring(pc.replace_substring(text, ",", " "), ";", " ")
    lists = pc.if_else(pc.equal(text, ""), None, pc.ascii_split_whitespace(spaced))
    try:
        return lists.cast(pa.list_(pa.float32()))
    except pa.ArrowInvalid as error:
        place = matches(pc.list_flatten(lists), rf"^{NUMBER}$").argmin()
        row = pc.list_parent_indices(lists)[place].as_py() + 1
        raise InputError(
            f"{name}, row {row:,}: the vector in {quoted(column)} is not all numbers."
        ) from error
