"""A dataset as bytes, for a project file. Nothing is pickled."""

import io
import json
import re
from collections.abc import Mapping
from dataclasses import astuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from pairloom.data.annotated_parts import pack_annotated, with_annotated
from pairloom.data.dataset import Dataset
from pairloom.data.embeddings import TEXT, Embeddings
from pairloom.data.models.catalogue import FIRST_ENGLISH
from pairloom.data.original import Numbering, Original, Sheet
from pairloom.data.readers.matrices import load_archive, load_array, sparse_rows
from pairloom.data.readers.opening import explained
from pairloom.data.readers.records import load_parquet

MEANINGS = "meanings/"


def pack(dataset: Dataset) -> dict[str, bytes | memoryview]:
    """Return everything but the thumbnails as named parts."""
    about = {
        "name": dataset.name,
        "n_rows": dataset.n_rows,
        "notes": dataset.notes,
        "image_shape": dataset.image_shape,
        "decimal_comma": dataset.decimal_comma,
        "categorical": dataset.categorical,
        "departed": [dataset.departed.index.tolist(), dataset.departed.tolist()],
    }
    parts: dict[str, bytes | memoryview] = {"about.json": json.dumps(about).encode()}
    if len(dataset.table.columns):
        table = pa.Table.from_pandas(dataset.table, preserve_index=False).replace_schema_metadata()
        parts["table.parquet"] = _parquet(table)
    parts |= {**_pack_original(dataset.original), **pack_annotated(dataset)}
    if sparse.issparse(dataset.vectors):
        sink = io.BytesIO()
        sparse.save_npz(sink, dataset.vectors, compressed=False)
        parts["vectors.npz"] = sink.getbuffer()
    elif dataset.vectors is not None:
        parts["vectors.npy"] = _npy(dataset.vectors)
    for kind, made in dataset.meanings.items():
        parts |= {
            f"{MEANINGS}{kind}/about.json": json.dumps(
                [made.model, made.revision, made.notes]
            ).encode(),
            f"{MEANINGS}{kind}/keys.npy": _npy(made.keys),
            f"{MEANINGS}{kind}/vectors.npy": _npy(made.vectors),
        }
    return parts


def _unpack_meanings(name: str, parts: Mapping[str, bytes | memoryview]) -> dict[str, Embeddings]:
    def array(part: str) -> np.ndarray:
        return load_array(name, io.BytesIO(parts[part]))

    meanings = {}
    for part in parts:
        if found := re.fullmatch(rf"({MEANINGS}(\w+)/)about.json", part):
            model, revision, notes = json.loads(bytes(parts[part]))
            keys, vectors = array(f"{found[1]}keys.npy"), array(f"{found[1]}vectors.npy")
            if vectors.ndim != 2 or keys.shape != vectors.shape[:1] or not pd.Index(keys).is_unique:
                raise ValueError("the embeddings do not fit their keys")
            meanings[found[2]] = Embeddings(model, revision, keys, vectors, tuple(notes))
        elif re.fullmatch(rf"{MEANINGS}\w+", part):  # see `key_first_embeddings`
            first, no_keys = FIRST_ENGLISH, np.empty(0, np.uint64)
            meanings[TEXT] = Embeddings(first.key, first.revision, no_keys, array(part))
    return meanings


def _pack_original(original: Original) -> dict[str, bytes | memoryview]:
    sheet, numbering = original.sheet, original.numbering
    about = {
        "units": dict(original.units),
        "vectors": original.vector_column and [original.vector_column, original.vector_position],
        "sheet": sheet and [sheet.name, sheet.header_row, sheet.columns],
        "numbering": numbering and astuple(numbering),
    }
    parts: dict[str, bytes | memoryview] = {}
    if any(about.values()):
        parts["original/about.json"] = json.dumps(about).encode()
    if original.types is not None:
        parts["original/types.arrow"] = original.types.serialize().to_pybytes()
    if original.cells:
        parts["original/cells.parquet"] = _parquet(
            pa.table(dict(original.cells)), with_categories=True
        )
    if sheet:
        parts |= {"original/workbook": sheet.workbook, "original/rows.npy": _npy(sheet.rows)}
    return parts


def _unpack_original(name: str, parts: Mapping[str, bytes | memoryview]) -> Original:
    about = json.loads(bytes(parts.get("original/about.json", b"{}")))
    types, cells, sheet = None, {}, None
    if stored := parts.get("original/types.arrow"):
        types = pa.ipc.read_schema(pa.py_buffer(stored))
    if stored := parts.get("original/cells.parquet"):
        table = load_parquet(name, pa.BufferReader(stored))
        cells = dict(zip(table.column_names, table.columns, strict=True))
    if about.get("sheet"):
        title, header_row, columns = about["sheet"]
        rows = load_array(name, io.BytesIO(parts["original/rows.npy"]))
        sheet = Sheet(bytes(parts["original/workbook"]), title, header_row, rows, tuple(columns))
    column, position = about.get("vectors") or (None, 0)
    numbering = Numbering(*about["numbering"]) if about.get("numbering") else None
    return Original(about.get("units", {}), types, cells, column, position, sheet, numbering)


def _parquet(table: pa.Table, with_categories: bool = False) -> memoryview:
    sink = io.BytesIO()
    pq.write_table(
        table, sink, compression="lz4", use_dictionary=with_categories, write_statistics=False
    )
    return sink.getbuffer()


def _npy(array: np.ndarray) -> memoryview:
    sink = io.BytesIO()
    np.save(sink, array, allow_pickle=False)
    return sink.getbuffer()


def unpack(parts: Mapping[str, bytes | memoryview], images: Mapping[str, bytes]) -> Dataset:
    """Undo `pack`. The parts may come from another machine, so the readers' limits apply."""
    name = "The project's data"
    with explained(name, "stored data"):
        about = json.loads(bytes(parts["about.json"]))
        table = pd.DataFrame(index=pd.RangeIndex(about["n_rows"]))
        if "table.parquet" in parts:
            table = load_parquet(name, pa.BufferReader(parts["table.parquet"])).to_pandas()
        vectors = None
        if "vectors.npy" in parts:
            vectors = load_array(name, io.BytesIO(parts["vectors.npy"]))
        elif "vectors.npz" in parts:
            vectors = sparse_rows(name, load_archive(name, io.BytesIO(parts["vectors.npz"])))
        dataset = Dataset(
            about["name"],
            table,
            vectors,
            images,
            tuple(about["notes"]),
            tuple(about["image_shape"] or ()) or None,
            tuple(about["decimal_comma"]),
            tuple(about["categorical"]),
            pd.Series(about["departed"][1], pd.Index(about["departed"][0], "uint64"), "str"),
            _unpack_meanings(name, parts),
            _unpack_original(name, parts),
        )
        return with_annotated(name, dataset, parts)
