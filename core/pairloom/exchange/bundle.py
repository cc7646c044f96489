"""A ZIP that makes a constraint file usable alone: pairs, ids, features, names and a manifest."""

import json
import zipfile
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path, PureWindowsPath
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import scipy.io
import scipy.sparse

from pairloom.data import Features, pack, read_table
from pairloom.data.file_names import safe_name
from pairloom.data.readers.headers import unique_names
from pairloom.data.readers.opening import explained
from pairloom.data.scratch import scratch_folder
from pairloom.errors import InputError
from pairloom.exchange import fingerprints, saved_clusters
from pairloom.exchange.formats import FORMATS, read_file
from pairloom.exchange.formats.documents import parse_json
from pairloom.exchange.formats.pair_file import PairFile, check_size
from pairloom.exchange.pair_export import pair_files
from pairloom.exchange.rows import cluster_table
from pairloom.exchange.spreadsheet import unguarded
from pairloom.exchange.tables import csv_bytes, write_table
from pairloom.project import Project, Snapshot, implied
from pairloom.project.cache import content_key
from pairloom.project.restoring import SavedClusters
from pairloom.project.source import Source

MANIFEST, ROWS, CLUSTERS, NATIVE = "manifest.json", "rows.csv", "clusters.csv", "pairs.csv"
MAX_FILES = 20
_BLOCK_CELLS = 2_000_000


def write_bundle(project: Project, format: str, file: IO[bytes]) -> None:
    snapshot = project.snapshot()
    source, base = snapshot.source, FORMATS[format].base
    entries = fingerprints.entries(source)
    pairs = pair_files(snapshot, format)
    rows = pd.DataFrame({"row": np.arange(len(source.ids)) + (base or 0), "id": source.ids})
    if entries is not None:
        rows[fingerprints.COLUMN] = entries
    manifest = _manifest(project.name, source, snapshot, format) | {"pair_files": list(pairs)}
    files = {
        **pairs,
        **pair_files(snapshot, "csv", entries),
        ROWS: csv_bytes(rows),
        CLUSTERS: csv_bytes(cluster_table(snapshot, entries)),
        saved_clusters.FILE: saved_clusters.write_saved(SavedClusters.from_clustering(snapshot)),
        MANIFEST: json.dumps(manifest, indent=2).encode(),
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
        if base is not None:
            _write_features(archive, source.features(), bare=format == "copkmeans")


def read_bundle(path: Path) -> list[PairFile]:
    """Read a bundle of ours, by id, or else each file of a plain ZIP such as conclust's two."""
    with (
        explained(path.name, "a ZIP of pairs"),
        zipfile.ZipFile(path) as archive,
        scratch_folder() as folder,
    ):
        entries = _entries(path.name, archive)
        unpacked = 0

        def unpack(name: str) -> Path:
            nonlocal unpacked
            if name not in entries:
                raise InputError(f"{path.name} lacks {name}.")
            unpacked += entries[name].file_size
            check_size(f"{path.name}, once unpacked,", unpacked)
            target = Path(folder, safe_name(name))
            target.write_bytes(archive.read(entries[name]))
            return target

        if MANIFEST not in entries:
            return [read_file(unpack(name)) for name in entries]
        manifest = parse_json(MANIFEST, unpack(MANIFEST).read_text("utf-8-sig"))
        listed = [read_file(unpack(name)) for name in manifest["pair_files"]]
        rows = read_table(unpack(ROWS))
        rows["id"] = unguarded(rows["id"])
        pairs = pd.concat([_by_id(file, rows, manifest["index_base"]) for file in listed])
        if NATIVE in entries and NATIVE not in manifest["pair_files"]:
            pairs = _with_details(pairs, read_file(unpack(NATIVE)).pairs)
        names = read_file(unpack(CLUSTERS)).names if CLUSTERS in entries else {}
        saved = None
        if saved_clusters.FILE in entries:
            saved = saved_clusters.read_saved(unpack(saved_clusters.FILE).read_text("utf-8-sig"))
            names = {name: ids for name, ids in names.items() if name not in saved.names}
            # Labels and locks come back as such, and so imply their pairs again.
            held = pairs.a.isin(saved.held_ids) & pairs.b.isin(saved.held_ids)
            pairs = pairs[~(held & pairs.source.isin(implied.SOURCES))]
    return [
        replace(
            listed[0],
            name=path.name,
            pairs=pairs,
            by_id=True,
            names=names,
            saved=saved,
            fingerprints=fingerprints.read_entries(rows),
        )
    ]


def _entries(zip_name: str, archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """The files by their bare names, whatever folder they were zipped in, but for hidden ones."""
    entries: dict[str, zipfile.ZipInfo] = {}
    for entry in archive.infolist():
        name = PureWindowsPath(entry.filename).name
        if entry.is_dir() or name.startswith("."):
            continue
        if entries.setdefault(name, entry) is not entry:
            raise InputError(f"{zip_name} holds two files named {name}.")
    if not 0 < len(entries) <= MAX_FILES:
        raise InputError(f"{zip_name} holds {len(entries):,} files; expected 1 to {MAX_FILES}.")
    return entries


def _manifest(name: str, source: Source, snapshot: Snapshot, format: str) -> dict:
    return {
        "project": name,
        "format": format,
        "index_base": FORMATS[format].base,
        "n_rows": len(source.ids),
        "id_column": source.schema.id_column,
        "data_hash": content_key(pack(source.dataset)),
        "settings": {"n_clusters": snapshot.n_clusters, "columns": source.schema.to_dict()},
        "seed": snapshot.seed,
        "versions": {each: version(each) for each in ("pairloom", "numpy", "scikit-learn")},
    }


def _write_features(archive: zipfile.ZipFile, features: Features, bare: bool) -> None:
    """The matrix that was clustered. COP-Kmeans reads only `bare` numbers between spaces."""
    matrix = features.matrix
    sparse = scipy.sparse.issparse(matrix)
    name = "features.mtx" if sparse else "features.txt" if bare else "features.csv"
    with archive.open(name, "w", force_zip64=True) as file:
        if sparse:
            scipy.io.mmwrite(file, matrix, symmetry="general")
            return
        blocks = np.array_split(matrix, matrix.size // _BLOCK_CELLS + 1)
        if not bare:
            names = unique_names(features.names)
            write_table((pd.DataFrame(block, columns=names) for block in blocks), file)
            return
        options = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ")
        for block in blocks:
            pyarrow.csv.write_csv(pa.Table.from_pandas(pd.DataFrame(block)), file, options)


def _by_id(file: PairFile, rows: pd.DataFrame, base: int | None) -> pd.DataFrame:
    if file.by_id:
        return file.pairs
    ids = pd.Series(rows["id"].to_numpy(), rows["row"].astype(int))
    # A matrix is read into positions from 0, whatever its file counts from.
    numbers = file.pairs[["a", "b"]].astype(int) + (base if file.format == "matrix" else 0)
    if len(absent := np.setdiff1d(numbers, ids.index)):
        raise InputError(f"{file.name} names row {absent[0]}, which {ROWS} does not list.")
    return file.pairs.assign(a=ids[numbers.a].to_numpy(), b=ids[numbers.b].to_numpy())


def _with_details(pairs: pd.DataFrame, native: pd.DataFrame) -> pd.DataFrame:
    """Restore the pairs' authors, notes and order. The other tool's file says which exist."""

    def keys(frame: pd.DataFrame) -> pd.MultiIndex:
        low, high = np.sort(frame[["a", "b"]].to_numpy(object), axis=1).T
        return pd.MultiIndex.from_arrays([low, high, frame.same])

    ours, theirs = keys(native), keys(pairs)
    return pd.concat([native[ours.isin(theirs)], pairs[~theirs.isin(ours)]])
