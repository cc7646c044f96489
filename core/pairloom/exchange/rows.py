"""The user's rows with their clusters added, and the table of clusters."""

from collections.abc import Collection
from itertools import count
from typing import IO

import numpy as np
import pandas as pd

from pairloom.data import Dataset, Role, Schema, cells, column_numbers
from pairloom.exchange import fingerprints
from pairloom.exchange.formats import names
from pairloom.exchange.tables import write_table
from pairloom.project import ASIDE, Project, Snapshot
from pairloom.project.gestures import NAME_ANCHORS
from pairloom.project.source import Source

ADDED = ("cluster", "cluster_name", "confidence")
# No leading zero and at most 15 digits, so that a code keeps every character.
_WHOLE = r"^-?(0|[1-9]\d{0,14})$"
_MEASURED = r"^[+-]?(0|[1-9]\d{0,14})?([.,]\d+)*([eE][+-]?\d+)?$"


def current(project: Project) -> tuple[Source, Snapshot]:
    """The data and its clusters, from the same moment even if someone is replacing the data."""
    while True:
        snapshot, source = project.snapshot(), project.source
        if snapshot.ids is source.ids:
            return source, snapshot


def labelled_rows(
    dataset: Dataset,
    ids: pd.Index,
    snapshot: Snapshot,
    predicted: tuple[np.ndarray, np.ndarray] | None = None,
    with_names: bool = True,
) -> pd.DataFrame:
    """The rows, in order, with their clusters, or with the (labels, confidence) `predicted`.

    Clusters are numbered from 1, as on screen. A row set aside has no number and no confidence.
    """
    labels, confidence = predicted or (snapshot.labels, snapshot.confidence)
    aside = labels == ASIDE
    titles = [snapshot.name_of(cluster) for cluster in range(ASIDE, labels.max(initial=0) + 1)]
    added = {
        "cluster": pd.arrays.IntegerArray(labels.astype(np.int64) + 1, aside),
        "cluster_name": pd.array(titles, dtype="str").take(labels - ASIDE),
        "confidence": np.where(aside, np.nan, confidence.astype(float).round(4)),
    }
    if not with_names:
        del added["cluster_name"]
    table = dataset.table if len(dataset.table.columns) else pd.DataFrame({"id": ids.astype("str")})
    return table.rename(columns=displaced(table.columns, added)).assign(**added)


def export_rows(project: Project, file: IO[bytes], kind: str, new: Dataset | None = None) -> None:
    """Write the project's rows with their clusters, or `new` rows with those they fit best."""
    source, snapshot = current(project)
    if new is None:
        rows = labelled_rows(source.dataset, source.ids, snapshot)
    else:
        predicted = snapshot.predict(source.features().transform(new))
        rows = labelled_rows(new, pd.RangeIndex(1, new.n_rows + 1), snapshot, predicted)
    write_rows(rows, new or source.dataset, source.schema, file, kind)


def displaced(columns: Collection[str], added: Collection[str] = ADDED) -> dict[str, str]:
    """New names for the user's columns that clash with ours, so that `cluster` is always ours."""

    def free_name(name: str) -> str:
        candidates = (f"{name}_original{f'_{n}' if n > 1 else ''}" for n in count(1))
        return next(candidate for candidate in candidates if candidate not in columns)

    return {name: free_name(name) for name in added if name in columns}


def write_rows(
    rows: pd.DataFrame, dataset: Dataset, schema: Schema, file: IO[bytes], kind: str
) -> None:
    """Write `labelled_rows`. CSV keeps cells as typed; Excel and Parquet store numbers as such."""
    mixed = {}
    for column, title in (
        zip(dataset.table, rows, strict=False) if kind in ("xlsx", "parquet") else ()
    ):
        role = schema.roles.get(column, Role.DISPLAY)
        if role in (Role.ID, Role.IMAGE, Role.TEXT) or cells.is_numeric(dataset.table[column]):
            continue
        text = cells.trimmed(dataset.table[column])
        whole, gaps = cells.matches(text, _WHOLE), cells.is_missing(text)
        plain = whole if role in (Role.CATEGORY, Role.LABEL) else cells.matches(text, _MEASURED)
        if role != Role.NUMBER and not (plain | gaps).all():
            continue
        numbers = np.where(plain, column_numbers(dataset, column), np.nan)
        if kind == "xlsx":
            mixed[title] = numbers
        elif (np.isfinite(numbers) | gaps).all() and not gaps.all():
            dtype = "Int64" if (whole | gaps).all() else "float64"
            rows = rows.assign(**{title: pd.array(numbers, dtype=dtype)})
    write_table(rows, file, kind, mixed)


def export_clusters(project: Project, file: IO[bytes], kind: str = "csv") -> None:
    source, snapshot = current(project)
    write_table(cluster_table(snapshot, fingerprints.entries(source)), file, kind)


def cluster_table(snapshot: Snapshot, entries: np.ndarray | None) -> pd.DataFrame:
    """One row for each cluster. Importing it gives the names to whichever clusters hold its ids."""
    total, records = sum(snapshot.sizes.values()), []
    for cluster, size in snapshot.sizes.items():
        members = snapshot.members(cluster)
        anchors = snapshot.core_rows(members, NAME_ANCHORS)
        records.append(
            {
                "cluster": cluster + 1,
                names.NAME: snapshot.names.get(cluster, ""),
                "rows": size,
                "share": round(size / total, 4),
                "confidence": round(float(snapshot.confidence[members].mean()), 4),
                names.ANCHORS: names.anchors_cell(snapshot.ids[anchors]),
            }
        )
        if entries is not None:
            records[-1][fingerprints.COLUMN] = " ".join(entries[anchors])
    return pd.DataFrame(records)
