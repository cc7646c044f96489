"""The user's rows with their clusters added, and the table of clusters."""

from collections.abc import Collection
from itertools import count
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pairloom.data import Dataset, Schema
from pairloom.exchange import as_read, fingerprints
from pairloom.exchange.excel import in_pieces, write_excel
from pairloom.exchange.formats import names
from pairloom.exchange.h5ad import write_h5ad
from pairloom.exchange.same_workbook import write_same_workbook
from pairloom.exchange.tables import arrow_table, write_table, write_text
from pairloom.insight.shares import share_of_rows
from pairloom.project import ASIDE, Clustering, Project, Snapshot
from pairloom.project.shaping import ANCHORS
from pairloom.project.snapshot import Placement

ADDED = ("cluster", "cluster_name", "confidence")


def cluster_columns(placed: Placement, now: Clustering | None = None) -> dict[str, Any]:
    """The columns added to rows. `theme` and `signed_off` are among them only if `now` has any.

    Nobody has signed off another file's rows.
    """
    outside = placed.labels == ASIDE
    columns = {
        "cluster": pd.arrays.IntegerArray(placed.labels.astype(np.int64) + 1, outside),
        "cluster_name": placed.names,
        "confidence": np.where(outside, np.nan, placed.confidence.astype(float).round(4)),
    }
    if now and now.themes:
        clusters = range(ASIDE, placed.labels.max(initial=0) + 1)
        themes = pd.array([now.themes.get(cluster, "") for cluster in clusters], dtype="str")
        columns["theme"] = themes.take(placed.labels - ASIDE)
    if now and now.locked and placed.novel is None:
        columns["signed_off"] = np.isin(placed.labels, now.locked)
    return columns if placed.novel is None else columns | {"novel": placed.novel}


def labelled_rows(
    dataset: Dataset,
    ids: pd.Index,
    snapshot: Snapshot,
    placed: Placement | None = None,
    with_names: bool = True,
) -> pd.DataFrame:
    """The rows, in order, with their clusters, or with those they were `placed` in.

    Clusters are numbered from 1, as on screen. A row in none has no number or confidence.
    """
    added = cluster_columns(placed or snapshot.placement, snapshot)
    if not with_names:
        del added["cluster_name"]
    table = dataset.table if len(dataset.table.columns) else pd.DataFrame({"id": ids.astype("str")})
    return table.rename(columns=displaced(table.columns, added)).assign(**added)


def export_rows(project: Project, file: IO[bytes], kind: str, new: Dataset | None = None) -> None:
    """Write the project's rows with their clusters, or `new` rows with those they fit best."""
    snapshot = project.snapshot()
    source = snapshot.source
    if new is None:
        rows = labelled_rows(source.dataset, source.ids, snapshot)
    else:
        rows = labelled_rows(new, pd.RangeIndex(1, new.n_rows + 1), snapshot, snapshot.place(new))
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
    """Write `labelled_rows`, with the dataset's own columns as its file had them."""
    added = arrow_table(rows.iloc[:, len(dataset.table.columns) :])
    original = dataset.original
    renamed = displaced(dataset.table.columns, added.column_names)
    if kind == "h5ad":
        write_h5ad(rows.iloc[:, len(dataset.table.columns) :], renamed, dataset, schema, file)
        return

    def beside_added(columns: as_read.Columns) -> pa.Table:
        titles = [renamed.get(name, name) for name in columns] + added.column_names
        return pa.table([*columns.values(), *added.columns], names=titles)

    if kind == "xlsx" and original.sheet:
        joined = [name for name in dataset.table if name not in original.sheet.columns]
        extra = beside_added(dict(zip(joined, arrow_table(dataset.table[joined]), strict=True)))
        write_same_workbook(original.sheet, extra, renamed, file)
        return
    typed = kind == "parquet"
    columns = as_read.typed_columns(dataset, schema) if typed else as_read.text_columns(dataset)
    if kind == "xlsx" and original.vector_column in columns:
        columns |= in_pieces(original.vector_column, columns[original.vector_column])
    table = beside_added(columns)
    units = [original.units.get(name, "") for name in columns] + [""] * added.num_columns
    if typed:
        fields = [
            field.with_metadata({"unit": unit}) if unit else field
            for field, unit in zip(table.schema, units, strict=True)
        ]
        described = pa.schema(fields, as_read.pandas_metadata(dataset, renamed))
        pq.write_table(pa.table(table.columns, schema=described), file)
    elif kind == "xlsx":
        cells = as_read.excel_cells(dataset, schema)
        cells = {renamed.get(name, name): column for name, column in cells.items()}
        write_excel(table, file, units if any(units) else (), cells)
    else:
        write_text(table, file, kind, units if any(units) else ())


def usual_kind(dataset: Dataset) -> str:
    """The kind of table that gives a dataset back best."""
    if dataset.original.sheet:
        return "xlsx"
    if dataset.original.annotated:
        return "h5ad"
    return "parquet" if dataset.name.lower().endswith(".parquet") else "csv"


def export_clusters(project: Project, file: IO[bytes], kind: str = "csv") -> None:
    snapshot = project.snapshot()
    table = cluster_table(snapshot, fingerprints.entries(snapshot.source))
    if kind in ("csv", "tsv"):
        write_text(arrow_table(table), file, kind)
    else:
        write_table(table, file, kind)


def cluster_table(snapshot: Snapshot, entries: np.ndarray | None) -> pd.DataFrame:
    """One row for each cluster. Importing it gives the names to whichever clusters hold its ids."""
    records = []
    for cluster, size in snapshot.sizes.items():
        members = snapshot.members(cluster)
        anchors = snapshot.core_rows(members, ANCHORS)
        records.append(
            {
                "cluster": cluster + 1,
                names.NAME: snapshot.names.get(cluster, ""),
                "rows": size,
                "share": round(share_of_rows(snapshot, size), 4),
                "confidence": round(float(snapshot.confidence[members].mean()), 4),
                names.ANCHORS: names.anchors_cell(snapshot.ids[anchors]),
            }
        )
        for column, texts in ("theme", snapshot.themes), ("description", snapshot.descriptions):
            if texts:
                records[-1][column] = texts.get(cluster, "")
        if snapshot.locked:
            records[-1]["signed_off"] = cluster in snapshot.locked
        if entries is not None:
            records[-1][fingerprints.COLUMN] = " ".join(entries[anchors])
    return pd.DataFrame(records)
