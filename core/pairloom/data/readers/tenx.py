"""What 10x Genomics' Cell Ranger writes: a matrix of genes by cells, with the names of both."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import scipy.io
from scipy import sparse

from pairloom.data import limits
from pairloom.data.readers.folders import Folder
from pairloom.data.readers.opening import explained
from pairloom.data.readers.text_encoding import open_unpacked, read_utf8
from pairloom.data.scratch import scratch_folder
from pairloom.data.wording import counted, listed
from pairloom.errors import InputError

if TYPE_CHECKING:
    import h5py
    from anndata import AnnData

PARTS = ("matrix.mtx", "barcodes.tsv", "features.tsv")
GENES = "Gene Expression"


def tenx_files(names: Iterable[str]) -> list[list[str]]:
    """Return each matrix with its barcodes and features. Archives such as GEO add a prefix."""
    plain = {re.sub(r"genes\.tsv$", PARTS[2], name.removesuffix(".gz")): name for name in names}
    prefixes = [name.removesuffix(PARTS[0]) for name in plain if name.endswith(PARTS[0])]
    sets = [[prefix + part for part in PARTS] for prefix in prefixes]
    return [[plain[name] for name in each] for each in sets if plain.keys() >= set(each)]


def read_tenx(folder: Folder, found: list[list[str]]) -> "tuple[AnnData, list[str]]":
    """Read one of the `tenx_files`: the only one, or the one without the empty droplets."""
    found = [files for files in found if "filtered" in files[0]] or found
    if len(found) > 1:
        matrices = listed([files[0] for files in found], 4)
        raise InputError(f"{folder.name} holds several samples ({matrices}). Open one of them.")
    with scratch_folder() as scratch, explained(folder.name, "10x counts"):
        matrix, *lists = (folder.on_disk(name, Path(scratch)) for name in found[0])
        barcodes, features = map(_lines, lists)
        with open_unpacked(matrix) as file:
            n_genes, n_cells, entries, layout, *_ = scipy.io.mminfo(io.BytesIO(file.read(1 << 16)))
        if (n_genes, n_cells, layout) != (len(features), len(barcodes), "coordinate"):
            raise InputError(
                f"{matrix.name} has {counted(n_genes, 'row')} and {counted(n_cells, 'column')}, "
                f"but {lists[1].name} names {counted(len(features), 'gene')} and {lists[0].name} "
                f"{counted(len(barcodes), 'cell')}. They must match, and the matrix be sparse."
            )
        limits.check_limit(matrix.name, entries, limits.MAX_CELLS, "counts")
        with open_unpacked(matrix) as file:
            counts = scipy.io.mmread(file, spmatrix=True).astype("float32").T.tocsr()
        return _cells(counts, barcodes[0], features)


def read_tenx_hdf5(matrix: "h5py.Group") -> "tuple[AnnData, list[str]]":
    parts = (matrix["data"].astype("float32")[:], matrix["indices"][:], matrix["indptr"][:])
    counts = sparse.csr_matrix(parts, tuple(matrix["shape"][:][::-1]))
    counts.check_format(full_check=True)
    described = [matrix["features"][key].asstr()[:] for key in ("id", "name", "feature_type")]
    barcodes = pd.Series(matrix["barcodes"].asstr()[:])
    return _cells(counts, barcodes, pd.DataFrame(dict(enumerate(described))))


def _lines(path: Path) -> pd.DataFrame:
    text = io.BytesIO(read_utf8(path)[0])
    return pd.read_csv(
        text, sep="\t", header=None, dtype="str", na_filter=False, quoting=csv.QUOTE_NONE
    )


def _cells(
    counts: sparse.csr_matrix, barcodes: pd.Series, features: pd.DataFrame
) -> "tuple[AnnData, list[str]]":
    """Name things as scanpy does, and like it leave out antibodies and guides beside genes."""
    import anndata

    symbols = pd.Index(features[min(1, features.shape[1] - 1)].to_numpy(object), dtype=object)
    described = features.iloc[:, :3].drop(columns=1, errors="ignore")
    described = described.rename(columns={0: "gene_ids", 2: "feature_types"})
    described.index, notes = anndata.utils.make_index_unique(symbols), []
    kinds = described.get("feature_types", pd.Series())
    if 0 < (is_gene := (kinds == GENES).to_numpy()).sum() < len(kinds):
        others = counted(int((~is_gene).sum()), "feature")
        notes.append(f"Left out {others} of {listed(kinds[~is_gene].unique())}.")
        counts, described = counts[:, is_gene], described[is_gene]
    names = pd.DataFrame(index=pd.Index(barcodes.to_numpy(object), dtype=object))
    return anndata.AnnData(counts, names, described), notes
