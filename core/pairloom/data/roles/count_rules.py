"""A first guess for counts and single cells, where the table only describes the rows."""

from dataclasses import replace

import numpy as np

from pairloom.data.cells import column_text, sampled_numbers
from pairloom.data.counts import FEWEST_COLUMNS, SAMPLE_ROWS, are_counts, are_gene_counts
from pairloom.data.dataset import Dataset
from pairloom.data.original import Annotated
from pairloom.data.roles.name_hints import Hint
from pairloom.data.schema import Role, Schema
from pairloom.data.texts import name_words

EDGE_COLUMNS = 60


def annotated_schema(dataset: Dataset, annotated: Annotated) -> Schema:
    """Show `obs`, and compare none of it: it may hold cell types or an earlier clustering."""
    roles = dict.fromkeys(dataset.table, Role.DISPLAY)
    if column_text(dataset, annotated.columns[0]).is_unique:
        roles[annotated.columns[0]] = Role.ID
    return Schema(roles | dict(zip(annotated.map_columns, (Role.MAP_X, Role.MAP_Y), strict=False)))


def with_counts_noticed(dataset: Dataset, schema: Schema) -> Schema:
    """Sparse vectors without names are left alone: they are more often words than genes."""
    vectors, columns = dataset.vectors, schema.columns(Role.NUMBER)
    if vectors is not None and dataset.genes:
        return replace(schema, counts=are_gene_counts(vectors))
    if vectors is not None:
        plain = isinstance(vectors, np.ndarray) and not dataset.image_shape
        return replace(schema, counts=plain and are_counts(vectors))
    if len(columns) < FEWEST_COLUMNS:
        return schema
    rows = np.arange(0, dataset.n_rows, dataset.n_rows // SAMPLE_ROWS + 1)
    values = np.nan_to_num(sampled_numbers(dataset, columns, rows))
    whole = (values == values.round()).all(axis=0)
    if whole.mean() < 0.9 or not are_counts(values[:, whole]):
        return schema
    # A few columns of fractions among many counts describe the samples.
    described = dict.fromkeys(np.array(columns)[~whole].tolist(), Role.DISPLAY)
    return replace(schema.with_roles(described), counts=True)


def inner_numbers(dataset: Dataset) -> list[str]:
    """Return the columns amid thousands of numbers. Ids and the like lie at the ends.

    A gene that is called ID2, or is only ever 0 or 1, is no different from those beside it.
    """
    return [
        name
        for name in list(dataset.parsed)[EDGE_COLUMNS:-EDGE_COLUMNS]
        if not Hint.LABEL.fits(name_words(name))
    ]
