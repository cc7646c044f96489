"""Cells with their clusters, as an .h5ad file."""

import shutil
from pathlib import Path
from typing import IO, TYPE_CHECKING

import pandas as pd

from pairloom.data import Dataset, Role, Schema, h5ad
from pairloom.data.cells import number_matrix
from pairloom.data.ids import naming_column
from pairloom.data.readers.opening import explained
from pairloom.data.scratch import scratch_folder
from pairloom.errors import InputError

if TYPE_CHECKING:
    import h5py


def write_h5ad(
    added: pd.DataFrame, renamed: dict[str, str], dataset: Dataset, schema: Schema, out: IO[bytes]
) -> None:
    """Write the file that the cells came from, with the `added` columns in `obs`.

    Data that came from no such file, or has other rows by now, is written as the project has it.
    """
    import anndata
    import h5py

    annotated = dataset.original.annotated
    with scratch_folder() as scratch:
        path = Path(scratch, "cells.h5ad")
        with explained(dataset.name, "AnnData", Exception):
            if annotated and annotated.rest:
                h5ad.unpack_rest(dataset.name, annotated.rest, path)
            else:
                with h5py.File(path, "w") as file:
                    _write_anew(file, dataset, schema)
            with h5ad.checked(dataset.name, path, "r+") as file:
                obs = anndata.io.read_elem(file["obs"])
                if annotated and annotated.rest:
                    held = {annotated.compared: dataset.vectors, annotated.shown: annotated.values}
                    for key, values in held.items():
                        if values is not None:
                            h5ad.put_back(file, annotated.places[key], values)
                    joined = dataset.table.drop(columns=list(annotated.columns), errors="ignore")
                    obs = obs.assign(**{name: cells.array for name, cells in joined.items()})
                h5ad.write_element(file, "obs", obs.rename(columns=renamed).assign(**_typed(added)))
        with path.open("rb") as whole:
            shutil.copyfileobj(whole, out)


def _typed(added: pd.DataFrame) -> dict[str, object]:
    """scanpy groups and colours cells by categories of text."""
    numbers = added["cluster"].astype("Int64")
    order = numbers.dropna().drop_duplicates().sort_values().astype("str")
    texts = {name: pd.Categorical(cells) for name, cells in added.select_dtypes("str").items()}
    cluster = pd.Categorical(numbers.astype("str"), order)
    return {name: cells.to_numpy() for name, cells in added.items()} | texts | {"cluster": cluster}


def _write_anew(file: "h5py.File", dataset: Dataset, schema: Schema) -> None:
    table, values, genes = dataset.table, dataset.vectors, dataset.genes
    annotated, embeddings = dataset.original.annotated, {}
    if annotated and annotated.values is not None:
        embeddings = {} if genes else {annotated.compared: values}
        values, genes = annotated.values, annotated.genes
    if values is None:
        if not (genes := tuple(name for name in schema.columns(Role.NUMBER) if name in table)):
            raise InputError(f"{dataset.name} has no numbers to put in an .h5ad file.")
        table, values = table.drop(columns=list(genes)), number_matrix(dataset, genes)
    if annotated and annotated.map_columns:
        xy = annotated.map_columns
        embeddings[xy[0].removesuffix("_1")] = number_matrix(dataset, xy)
        table = table.drop(columns=list(xy))
    if (column := naming_column(dataset, schema)) in table:
        table = table.set_index(table[column].astype("str")).drop(columns=column)
    else:
        table = table.set_axis(pd.RangeIndex(1, dataset.n_rows + 1).astype("str"))
    described = pd.DataFrame(index=pd.Index(genes or range(values.shape[1])).astype("str"))
    if annotated and values.dtype.kind == "u":
        values = values.astype("float32")
    h5ad.start_file(file)
    for place, value in {"X": values, "obs": table, "var": described, "obsm": embeddings}.items():
        h5ad.write_element(file, place, value)
