"""An AnnData, from an .h5ad file or from memory: `obs` is the table and a matrix the vectors."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data import h5ad, limits
from pairloom.data.dataset import Dataset
from pairloom.data.original import Annotated
from pairloom.data.readers.frames import frame_dataset
from pairloom.data.readers.headers import unique_names
from pairloom.data.readers.opening import explained
from pairloom.data.readers.options import AmbiguousFileError, ReadOptions
from pairloom.data.readers.tenx import read_tenx_hdf5
from pairloom.data.readers.vector_columns import NO_COLUMN
from pairloom.data.wording import counted, listed, quoted
from pairloom.errors import InputError
from pairloom.numeric.blocks import Matrix

MAPS = ("x_umap", "umap", "x_tsne", "tsne")
SYMBOL_COLUMNS = ("feature_name", "gene_symbols", "gene_symbol", "gene_name", "symbol")
ENSEMBL_ID = r"ENS[A-Z]*G\d+(\.\d+)?"


def read_hdf5(path: Path, options: ReadOptions) -> Dataset:
    """Read an .h5ad file, or the .h5 file that Cell Ranger writes."""
    import anndata

    name, notes = path.name, list[str]()
    # anndata's errors share no class, and its warnings are about how to use anndata.
    with explained(name, "AnnData", Exception), warnings.catch_warnings(action="ignore"):
        with h5ad.checked(name, path) as file:
            if "matrix/barcodes" in file:
                cells, notes = read_tenx_hdf5(file["matrix"])
            elif "obs" in file and "var" in file:
                cells = anndata.read_h5ad(path)
            else:
                raise InputError(f"{name} is an HDF5 file, but neither .h5ad nor Cell Ranger's.")
        return annotated_dataset(name, cells, options, notes)


def annotated_dataset(
    name: str, cells: Any, options: ReadOptions, notes: list[str] | None = None
) -> Dataset:
    """Take X as the vectors, or the layer or embedding that `options` names."""
    if not cells.n_obs:
        raise InputError(f"{name} has no rows of data.")
    limits.check_limit(name, cells.n_vars, limits.MAX_SPARSE_COLUMNS, "columns")
    matrices = _matrices(cells)
    places = {place.removesuffix("/X").rpartition("/")[2]: place for place in matrices}
    compared = _chosen(name, places, options)
    vectors = _checked(matrices[places[compared]])
    genes = _gene_names(cells, places[compared])
    shown = _fuller(places, matrices, compared, vectors, len(genes))
    held = [places[each] for each in (compared, shown) if each]
    rest, unsaved = h5ad.packed_rest(cells, held)
    dataset, map_columns = _table(name, cells, options)
    annotated = Annotated(tuple(dataset.table), map_columns, places, compared, rest=rest)
    notes = list(notes or [])
    if others := [each for each in places if each != compared]:
        offer = f"The file also has {listed(others)} (--vectors)."
        notes.append(f"Compared the cells by {quoted(compared)}. {offer}")
    if shown:
        values, all_genes = _checked(matrices[places[shown]]), _gene_names(cells, places[shown])
        annotated = replace(annotated, shown=shown, values=values, genes=all_genes)
        notes.append(f"Markers and colours use the {len(all_genes):,} genes of {quoted(shown)}.")
    if map_columns:
        notes.append(f"Found the file's own map, {quoted(map_columns[0].removesuffix('_1'))}.")
    if repeats := int(cells.obs_names.duplicated().sum()):
        notes.append(f"Numbered the cells, since {counted(repeats, 'name')} came up again.")
    if unsaved:
        notes.append(f"An .h5ad file cannot hold {listed(unsaved)} of uns; exports leave it out.")
    return replace(
        dataset,
        vectors=vectors,
        genes=genes,
        notes=(*dataset.notes, *notes),
        original=replace(dataset.original, annotated=annotated),
    )


def _matrices(cells: Any) -> dict[str, Any]:
    """Return, by their place in the file, the matrices that cells can be compared by."""
    found = {f"obsm/{key}": value for key, value in cells.obsm.items() if value.shape[1:] > (3,)}
    found = {f"layers/{key}": value for key, value in cells.layers.items() if key} | found
    found = {"X": cells.X, "raw/X": None if cells.raw is None else cells.raw.X} | found
    return {
        place: matrix
        for place, matrix in found.items()
        if (isinstance(matrix, np.ndarray) or sparse.issparse(matrix))
        and matrix.ndim == 2
        and matrix.shape[1]
        and matrix.dtype.kind in "fiub"
    }


def _chosen(name: str, places: dict[str, str], options: ReadOptions) -> str:
    if not places:
        raise InputError(f"{name} holds no matrix of numbers to compare its cells by.")
    chosen, first = options.vectors, next(iter(places))
    if chosen in (None, NO_COLUMN):
        return options.usual_vectors if options.usual_vectors in places else first
    if chosen not in places:
        problem = f"{name} has nothing called {quoted(chosen)}; it has {listed(places)}."
        raise AmbiguousFileError(problem, "vectors", first, list(places))
    return chosen


def _fuller(
    places: dict[str, str], matrices: dict[str, Any], compared: str, vectors: Matrix, n_genes: int
) -> str:
    """Name a matrix with more genes than the vectors, or with the same ones before scaling."""
    of_genes = {key: matrices[place] for key, place in places.items() if "obsm/" not in place}

    def merit(matrix: Any) -> tuple[int, bool]:
        return matrix.shape[1], not matrix[:200].min() < 0

    best = max(of_genes, key=lambda key: merit(of_genes[key]), default=compared)
    return (
        best if best != compared and (not n_genes or merit(of_genes[best]) > merit(vectors)) else ""
    )


def _checked(matrix: Any) -> Matrix:
    """Return a copy as rows. Counts take half the room as 16-bit integers."""
    if isinstance(matrix, np.ndarray):
        return np.array(matrix, np.float32 if matrix.dtype.kind == "b" else None, order="C")
    matrix.check_format(full_check=True)  # SciPy's loops trust the indices
    with np.errstate(invalid="ignore"):
        small = matrix.data.astype(np.uint16)
    data = small if np.array_equal(small, matrix.data) else matrix.data.copy()
    parts = (data, matrix.indices, matrix.indptr)
    if matrix.format == "csc":
        return sparse.csc_matrix(parts, matrix.shape).tocsr()
    return sparse.csr_matrix((data, parts[1].copy(), parts[2].copy()), matrix.shape)


def _gene_names(cells: Any, place: str) -> tuple[str, ...]:
    """Experts know genes by their symbols, so those are used where the index has Ensembl's ids."""
    if place.startswith("obsm/"):
        return ()
    described = cells.raw.var if place == "raw/X" else cells.var
    names = described.index.astype("str").to_series(index=described.index)
    symbols = next((key for key in described if str(key).lower() in SYMBOL_COLUMNS), None)
    if symbols and names.str.fullmatch(ENSEMBL_ID).mean() > 0.5:
        names = described[symbols].astype("str").where(described[symbols].notna(), names)
    return tuple(unique_names(names.tolist()))


def _table(name: str, cells: Any, options: ReadOptions) -> tuple[Dataset, tuple[str, ...]]:
    """Return the cells' names, `obs` and the file's own map as a table, and the map's columns."""
    obs = cells.obs.reset_index(drop=True)
    title = cells.obs.index.name or "obs_names"
    parts = [pd.Series(cells.obs_names.astype("str"), name="obs_names" if title in obs else title)]
    parts.append(obs)
    maps = {key.lower(): key for key in cells.obsm}
    key = next((maps[each] for each in MAPS if each in maps), None)
    xy = np.asarray(cells.obsm[key]) if key else np.empty((0, 0))
    has_map = xy.shape[1:] == (2,) and xy.dtype.kind in "fiu" and bool(np.isfinite(xy).all())
    if has_map:
        parts.append(pd.DataFrame(xy, columns=[f"{key}_1", f"{key}_2"]))
    dataset = frame_dataset(name, pd.concat(parts, axis=1), replace(options, vectors=NO_COLUMN))
    return dataset, tuple(dataset.table.columns[-2:]) if has_map else ()
