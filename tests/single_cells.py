"""Made-up single cells, and files of them."""

import gzip

import anndata
import numpy as np
import pandas as pd
import scipy.io
from scipy import sparse


def counts(n_cells=240, n_genes=400, kinds=3, depth=800, seed=0):
    """Negative binomial counts. Depth varies far more than the kinds do; kind k marks gene k."""
    rng = np.random.default_rng(seed)
    kind = np.arange(n_cells) % kinds
    marked = rng.random((kinds, n_genes)) < 0.15
    rates = rng.lognormal(0, 1.3, n_genes) * np.where(marked, 4, 1)
    rates[:, :kinds] = np.where(np.eye(kinds), 40, 0.2)
    rates /= rates.sum(axis=1, keepdims=True)
    expected = rates[kind] * depth * rng.lognormal(0, 0.7, (n_cells, 1))
    return rng.poisson(expected * rng.gamma(8, 1 / 8, expected.shape)), kind


def objects(values):
    """anndata's last release for both Python 3.11 and pandas 3 cannot write pandas 3's text."""
    return pd.Index(list(values), dtype=object)


def category(values):
    return pd.Categorical(values, objects(sorted(set(values))))


def cells(**shape):
    values, kind = counts(**shape)
    obs = pd.DataFrame(
        {"cell_type": category([f"type {k}" for k in kind]), "total": values.sum(axis=1)},
        objects(f"cell-{row}" for row in range(len(values))),
    )
    var = pd.DataFrame(index=objects(f"GENE{column}" for column in range(values.shape[1])))
    return anndata.AnnData(sparse.csr_matrix(values, dtype=np.float32), obs, var)


def write_tenx(data, folder, prefix="", packed=True, kinds=None):
    """As Cell Ranger 3 and later write it, or, if not `packed`, as earlier releases did."""
    folder.mkdir(parents=True, exist_ok=True)
    kinds = kinds or ["Gene Expression"] * data.n_vars
    genes = [
        f"ENSG{index:011}\t{name}" + f"\t{kinds[index]}" * packed
        for index, name in enumerate(data.var_names)
    ]
    opener, ending = (gzip.open, ".gz") if packed else (open, "")
    with opener(folder / f"{prefix}matrix.mtx{ending}", "wb") as file:
        scipy.io.mmwrite(file, data.X.T.astype(int))
    for name, lines in {
        "barcodes": data.obs_names,
        "features" if packed else "genes": genes,
    }.items():
        with opener(folder / f"{prefix}{name}.tsv{ending}", "wt") as file:
            file.write("\n".join(lines) + "\n")
    return folder
