"""Carrying the clusters over to other data, so that no unchanged row changes cluster."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pairloom.data import FEATURE_ROLES
from pairloom.data.fingerprints import row_hashes
from pairloom.errors import InputError
from pairloom.project.clustering import Clustering
from pairloom.project.partition import NEW, NONE, NOVEL, OLD, Partition
from pairloom.project.snapshot import Snapshot
from pairloom.project.source import Source


def carried(now: Clustering, new: Source, novel: np.ndarray | None = None) -> Partition:
    """Leave new and corrected rows for the engine to place; all rows, if compared otherwise."""
    old, partition = now.source, now.partition.copy(int(new.serials.max()) + 1)
    columns, was = partition.columns, earlier_rows(old, new)
    arriving = new.serials[was < 0]
    at_home = columns["home"][arriving] == columns["cluster"][arriving]
    loose = arriving[~at_home & (columns["pin"][arriving] == NONE)]
    columns["cluster"][loose], columns["due"][loose] = NONE, 1
    if len(arriving):
        columns["arrival"][:] = OLD
        if (was >= 0).any():
            columns["arrival"][arriving] = NEW if novel is None else np.where(novel, NOVEL, NEW)
    corrected = corrected_rows(old, new)
    columns["due"][new.serials[corrected]] = 1
    if not _compared_alike(old, new) or len(corrected) + len(arriving) == len(was):
        partition.status["unsettled"] = True
    return partition


def corrected_rows(old: Source, new: Source) -> np.ndarray:
    """Return the rows of `new` that `old` has too, with other values in the compared columns."""
    if new.dataset is old.dataset:
        return np.empty(0, int)
    compared = [name for name in old.schema.columns(*FEATURE_ROLES) if name in new.dataset.table]
    was = earlier_rows(old, new)
    changed = row_hashes(new.dataset, compared) != row_hashes(old.dataset, compared)[was]
    return np.flatnonzero(changed & (was >= 0))


def earlier_rows(old: Source, new: Source) -> np.ndarray:
    """Return each row's position in `old`, or -1."""
    return pd.Index(old.serials).get_indexer(new.serials)


def novel_rows(before: Snapshot, new: Source) -> np.ndarray | None:
    """Tell which arriving rows are unlike any cluster. Only a model that never saw them can."""
    rows, dataset = np.flatnonzero(earlier_rows(before.source, new) < 0), new.dataset
    vectors = None if dataset.vectors is None else dataset.vectors[rows]
    table = dataset.table.take(rows).reset_index(drop=True)
    try:
        arriving = replace(dataset, table=table, vectors=vectors)
        matrix, blank = before.source.features().encode(arriving)
    except InputError:  # the new data has other columns
        return None
    return blank | before.model.novel(matrix)


def _compared_alike(old: Source, new: Source) -> bool:
    def basis(source: Source) -> tuple[object, ...]:
        schema = source.schema
        roles = {column: schema.roles[column] for column in schema.columns(*FEATURE_ROLES)}
        return roles, set(schema.logged), replace(schema, roles={}, logged=())

    return basis(old) == basis(new)
