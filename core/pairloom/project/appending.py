"""Further rows, joined to the data that a project has."""

from collections import ChainMap
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data import Dataset, assign_ids, column_numbers, column_text
from pairloom.data.annotated_parts import annotated_together, with_genes_of
from pairloom.data.original import Original
from pairloom.data.readers.sparse_text import renumbered
from pairloom.data.wording import counted, listed
from pairloom.errors import InputError
from pairloom.numeric.blocks import Matrix
from pairloom.project.source import Source


def appended(source: Source, more: Dataset) -> Dataset:
    """Return both sets of rows as one. A column that only one has is blank in the other."""
    old, more = source.dataset, renumbered(more, source.dataset.original.numbering)
    needed = [*source.features().columns, *filter(None, [source.schema.id_column])]
    if absent := [column for column in needed if column not in more.table]:
        raise InputError(
            f"{more.name} lacks {listed(absent)}, which the project's rows have. "
            f"Its columns are {listed(more.table.columns) or 'none'}."
        )
    if source.schema.id_column is not None:
        ids = assign_ids(more, source.schema)
        if len(known := ids[ids.isin(column_text(old, source.schema.id_column))]):
            raise InputError(
                f"The project already has {counted(len(known), 'id')} of {more.name}: "
                f"{listed(known)}. Leave those rows out, or replace the data to correct them."
            )
    for name in more.images:
        if name in old.images and more.images[name] != old.images[name]:
            raise InputError(f"{more.name} has another picture named {name}. Rename it first.")
    columns = {name: _column(old, more, name) for name in dict.fromkeys([*old.table, *more.table])}
    layers: list[Any] = [more.images, old.images]
    was = old.original
    return replace(
        old,
        table=pd.DataFrame(columns, index=pd.RangeIndex(old.n_rows + more.n_rows)),
        vectors=_vectors(old, with_genes_of(old, more)),
        images=ChainMap(*layers),
        notes=(*old.notes, f"Added {counted(more.n_rows, 'row')} from {more.name}.", *more.notes),
        meanings=dict(old.meanings),
        # The first file's own cells no longer cover the rows.
        original=Original(
            units=was.units,
            vector_column=was.vector_column,
            vector_position=was.vector_position,
            numbering=was.numbering,
            annotated=annotated_together(old, more),
        ),
    )


def _column(old: Dataset, more: Dataset, name: str) -> pd.Series:
    if all(name in each.table and each.table[name].dtype.kind in "fiu" for each in (old, more)):
        return pd.concat([old.table[name], more.table[name]], ignore_index=True)

    def text(part: Dataset) -> pd.Series:
        if name not in part.table:
            return pd.Series([""] * part.n_rows, dtype="str")
        cells = part.table[name]
        cells = column_text(part, name) if cells.dtype.kind in "fiu" else cells
        if (comma := name in old.decimal_comma) == (name in part.decimal_comma):
            return cells
        numbers = pd.Series(column_numbers(part, name))
        spelled = numbers.map("{:.15g}".format).str.replace(".", "," if comma else ".")
        return cells.mask(numbers.notna() & cells.str.contains("[.,]"), spelled)

    return pd.concat([text(old), text(more)], ignore_index=True).astype("str")


def _vectors(old: Dataset, more: Dataset) -> Matrix | None:
    if old.vectors is None:
        return None
    width = 0 if more.vectors is None else more.vectors.shape[1]
    if more.vectors is None or width != old.vectors.shape[1]:
        raise InputError(
            f"The project's rows have vectors of {old.vectors.shape[1]:,} numbers, "
            f"but those of {more.name} have {width:,}."
        )
    if sparse.issparse(old.vectors):
        return sparse.csr_matrix(sparse.vstack([old.vectors, sparse.csr_matrix(more.vectors)]))
    dense = more.vectors if isinstance(more.vectors, np.ndarray) else more.vectors.toarray()
    return np.concatenate([old.vectors, dense])
