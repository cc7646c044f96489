"""Files of single cells go in, and come back whole."""

import shutil

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scanpy
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import pairloom
import single_cells
from pairloom.cli import main
from pairloom.data import Role, build_features, guess_schema, pack, read_dataset, unpack
from pairloom.data.expression import expression_of

ADDED = ["cluster", "cluster_name", "confidence"]


@pytest.fixture
def cells():
    return single_cells.cells()


@pytest.fixture
def processed(cells):
    """As an analyst leaves it: scaled variable genes in X, all genes in raw, every slot used."""
    rng, whole = np.random.default_rng(0), cells.copy()
    whole.X = whole.X.log1p()
    data = cells[:, :150].copy()
    data.layers["counts"] = data.X.astype(np.int64).tocsc()
    values = np.log1p(data.X.toarray() / data.obs[["total"]].to_numpy() * 1e3)
    data.X, data.raw = (values - values.mean(axis=0)) / values.std(axis=0), whole
    data.obs["cluster"] = single_cells.category(["old", "older"] * 120)
    data.obs["passed"] = pd.array([True, None] * 120, "boolean")
    data.obsm = {"X_pca": rng.normal(size=(240, 8)), "X_umap": rng.normal(size=(240, 2))}
    data.obsp["distances"] = sparse.random(240, 240, 0.02, "csr", random_state=0)
    data.varm["PCs"] = rng.normal(size=(150, 8))
    data.uns["study"] = {"title": "Blut ü", "doses": np.arange(3)}
    return data


def saved(data, path):
    data.write_h5ad(path, compression="gzip")
    return path


def stored_arrays(path):
    """Every array of an HDF5 file, read without anndata."""
    found = {}
    with h5py.File(path) as file:
        file.visit(lambda place: found.update({place: file[place]}))
        return {key: item[()] for key, item in found.items() if isinstance(item, h5py.Dataset)}


@pytest.mark.parametrize("vectors", ["X", "counts", "raw", "X_pca"])
def test_the_file_comes_back_whole_whatever_was_compared(processed, tmp_path, vectors):
    given, out = saved(processed, tmp_path / "cells.h5ad"), tmp_path / "out.h5ad"
    assert main(["cluster", str(given), "--vectors", vectors, "--out", str(out)]) == 0
    after = stored_arrays(out)
    for place, array in stored_arrays(given).items():
        place = place.replace("obs/cluster", "obs/cluster_original")
        np.testing.assert_array_equal(after[place], array, strict=True, err_msg=place)
    result = scanpy.read_h5ad(out)
    assert list(result.obs) == ["cell_type", "total", "cluster_original", "passed", *ADDED]
    agreement = adjusted_rand_score(result.obs["cell_type"], result.obs["cluster"])
    assert agreement < 0.05 if vectors == "X_pca" else agreement > 0.9  # that one is noise


def test_obs_is_only_shown_and_all_genes_can_be_looked_at(processed, tmp_path):
    dataset = unpack(pack(read_dataset(saved(processed, tmp_path / "cells.h5ad"))), {})
    schema = guess_schema(dataset)
    assert schema.columns(Role.DISPLAY) == list(processed.obs)
    assert schema.columns(Role.ID, Role.MAP_X, Role.MAP_Y) == ["obs_names", "X_umap_1", "X_umap_2"]
    assert "also has 'raw', 'counts' and 'X_pca'" in " ".join(dataset.notes)
    bare = read_dataset(
        saved(anndata.AnnData(processed.X, processed.obs[[]], processed.var), tmp_path / "b")
    )
    np.testing.assert_array_equal(
        build_features(dataset, schema).matrix, build_features(bare, guess_schema(bare)).matrix
    )
    some = dataset.take(np.array([5, 3]))
    gene = expression_of(some, schema).of_gene("GENE399")
    np.testing.assert_array_equal(gene, processed.raw.X[[5, 3], 399].toarray().ravel())


def test_a_reopened_project_exports_the_anndata_with_what_was_done(cells, tmp_path):
    cells.obs = cells.obs.assign(donor=["a", None] * 120).set_axis(cells.obs_names.astype("str"))
    cells.uns["model"] = object()
    with pairloom.open(cells) as project:
        project.name(project.rows()["cluster"]["cell-0"], "T cells")
        project.set_aside(["cell-1"])
    with pairloom.open(project.path) as project:
        project.export("rows", tmp_path / "out.h5ad")
        rows = project.rows()
    result = scanpy.read_h5ad(tmp_path / "out.h5ad")
    assert result.obs["cluster"].astype("Float64").tolist() == rows["cluster"].tolist()
    assert result.obs["cluster_name"].tolist()[:2] == ["T cells", "Set aside"]
    assert result.obs["donor"].isna().tolist() == [False, True] * 120
    assert (result.X != cells.X).nnz == 0 and result.X.dtype == np.float32
    assert list(cells.obs) == ["cell_type", "total", "donor"]


def test_further_cells_are_matched_by_the_names_of_their_genes(cells, tmp_path):
    further = cells[200:, :0:-1].copy()
    with pairloom.open(cells[:200], clusters=3) as project:
        predicted = project.predict(further)["cluster"]
        project.append(further)
        assert predicted.equals(project.rows()["cluster"][200:])
        assert adjusted_rand_score(cells.obs["cell_type"], project.rows()["cluster"]) == 1
        project.export("rows", tmp_path / "out.h5ad")
        with pytest.raises(pairloom.InputError, match="only 100 of the project's 400 genes"):
            project.predict(cells[:, :100])
        further.X = further.X.log1p()
        with pytest.raises(pairloom.InputError, match="holds logged values"):
            project.predict(further)
    result = scanpy.read_h5ad(tmp_path / "out.h5ad")
    assert list(result.obs_names) == list(cells.obs_names)
    assert (result.X[:, 1:] != cells.X[:, 1:]).nnz == 0


@pytest.mark.parametrize("packed", [True, False])
def test_a_10x_folder_or_its_zip_reads_as_in_scanpy(cells, tmp_path, packed):
    cells.var_names = single_cells.objects(["NA", "NA", *cells.var_names[2:]])
    kinds = ["Gene Expression"] * 398 + ["Antibody Capture"] * 2
    folder = single_cells.write_tenx(cells, tmp_path / "outs/filtered", "GSM1_", packed, kinds)
    single_cells.write_tenx(cells[:9], tmp_path / "outs/raw")
    theirs = scanpy.read_10x_mtx(folder, var_names="gene_ids", prefix="GSM1_")
    for path in (folder, shutil.make_archive(tmp_path / "cells", "zip", tmp_path / "outs")):
        dataset = read_dataset(path)
        assert (dataset.vectors != theirs.X).nnz == 0
        assert dataset.genes[:3] == ("NA", "NA-1", "GENE2")
        assert dataset.table["obs_names"].tolist() == list(theirs.obs_names)
    assert guess_schema(dataset).counts


def test_cell_rangers_h5_reads_as_in_scanpy(cells, tmp_path):
    with h5py.File(path := tmp_path / "filtered.h5", "w") as file:
        parts = {key: getattr(cells.X, key).astype(int) for key in ("data", "indices", "indptr")}
        texts = {"id": cells.var_names, "name": cells.var_names, "genome": ["GRCh38"] * 400}
        texts["feature_type"] = ["Gene Expression"] * 400
        parts |= {f"features/{key}": np.array(list(names), "S") for key, names in texts.items()}
        parts |= {"shape": [400, 240], "barcodes": np.array(list(cells.obs_names), "S")}
        file.create_group("matrix").update(parts)
    theirs, dataset = scanpy.read_10x_h5(path), read_dataset(path)
    assert (dataset.vectors != theirs.X).nnz == 0 and list(dataset.genes) == list(theirs.var_names)


def test_symbols_stand_for_ensembl_ids_and_repeated_cell_names_are_no_ids(cells, tmp_path):
    cells.var["feature_name"] = single_cells.category(list(cells.var_names))
    cells.var_names = single_cells.objects(f"ENSG{index:011}" for index in range(400))
    cells.obs.index = single_cells.objects(["AAAC", "GGGT"] * 120)
    dataset = read_dataset(saved(cells, tmp_path / "cells.h5ad"))
    assert (dataset.genes[1], guess_schema(dataset).id_column) == ("GENE1", None)


def test_bad_files_are_refused_with_the_cause(cells, tmp_path):
    def refused(path, cause, **options):
        with pytest.raises(pairloom.InputError, match=cause):
            read_dataset(path, **options)

    path = saved(cells, tmp_path / "cells.h5ad")
    refused(path, "nothing called 'X_pca'; it has 'X'", vectors="X_pca")
    (cut := tmp_path / "cut.h5ad").write_bytes(path.read_bytes()[:9000])
    refused(cut, "cut.h5ad cannot be read as AnnData")
    with h5py.File(path, "r+") as file:
        file["X/indices"][0] = 400
    refused(path, "cannot be read as AnnData")
    with h5py.File(path, "r+") as file:
        file["uns/more"] = h5py.ExternalLink(str(cut), "/")
    refused(path, r"links to data elsewhere \(uns/more\)")
    with h5py.File(path, "w") as file:
        file["weights"] = [1.0]
    refused(path, "neither .h5ad nor")
    folder = single_cells.write_tenx(cells, tmp_path / "tenx", packed=False)
    (folder / "barcodes.tsv").write_text("AAAC\n")
    refused(folder, "240 columns, but genes.tsv names 400 genes and barcodes.tsv 1 cell")
    single_cells.write_tenx(cells, folder, "second_")
    refused(folder, "several samples")


@pytest.mark.parametrize("n_genes", [80, 2100])
def test_a_table_whose_samples_are_columns_is_turned_on_request(tmp_path, capsys, n_genes):
    values, kind = single_cells.counts(12, n_genes, depth=1e5)
    table = pd.DataFrame(values.T).add_prefix("S").rename(index="g{}".format)
    table = pd.concat([pd.DataFrame([["treated"] * 12], ["group"], table.columns), table])
    table.insert(0, "Length", 1500)
    table.rename_axis("Geneid").to_csv(path := tmp_path / "counts.csv")
    assert "--transpose" in read_dataset(path).notes[-1]
    out = tmp_path / "out.h5ad"
    assert main(["cluster", str(path), "--transpose", "--clusters=3", "--out", str(out)]) == 0
    result = scanpy.read_h5ad(out)
    np.testing.assert_array_equal(result.X, values)
    assert (result.obs_names[1], result.var_names[1]) == ("S1", "g1")
    assert set(result.obs["group"]) == {"treated"}
    assert adjusted_rand_score(kind, result.obs["cluster"]) == 1
    assert "as counts" in capsys.readouterr().err
