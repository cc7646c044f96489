"""A first guess for counts and single cells, where the table only describes the rows."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from pairloom.data.cells import column_text, number_matrix
from pairloom.data.counts import FEWEST_COLUMNS, are_counts, are_gene_counts
from pairloom.data.dataset import Dataset
from pairloom.data.original import Annotated
from pairloom.data.schema import Role, Schema

SAMPLE_ROWS, SAMPLE_COLUMNS = 2000, 1000


def annotated_schema(dataset: Dataset, annotated: Annotated) -> Schema:
    """Show `obs`, and compare none of it: it may hold cell types or an earlier clustering."""
    roles = dict.fromkeys(dataset.table, Role.DISPLAY)
    if column_text(dataset, annotated.columns[0]).is_unique:
        roles[annotated.columns[0]] = Role.ID
    return Schema(roles | dict(zip(annotated.map_columns, (Role.MAP_X, Role.MAP_Y), strict=False)))


def with_counts_noticed(
    dataset: Dataset, schema: Schema, fractions: Collection[str] = ()
) -> Schema:
    """A few columns of `fractions` among many counts describe the samples, and are only shown.

    Sparse vectors without names are left alone: they are more often words than genes.
    """
    vectors, fractions = dataset.vectors, set(fractions)
    columns = [name for name in schema.columns(Role.NUMBER) if name not in fractions]
    if vectors is not None and dataset.genes:
        counts = are_gene_counts(vectors)
    elif vectors is not None:
        counts = isinstance(vectors, np.ndarray) and not dataset.image_shape and are_counts(vectors)
    elif len(columns) >= max(FEWEST_COLUMNS, 10 * len(fractions)):
        columns = columns[:: len(columns) // SAMPLE_COLUMNS + 1]
        table = dataset.table[columns].iloc[:: dataset.n_rows // SAMPLE_ROWS + 1]
        if counts := are_counts(number_matrix(replace(dataset, table=table), columns)):
            schema = schema.with_roles(dict.fromkeys(fractions, Role.DISPLAY))
    else:
        counts = False
    return replace(schema, counts=counts)
