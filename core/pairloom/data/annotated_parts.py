"""What an AnnData leaves in a project file, and how further cells join it."""

import io
import json
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data.counts import are_logged
from pairloom.data.dataset import Dataset
from pairloom.data.expression import in_order
from pairloom.data.original import Annotated
from pairloom.data.readers.matrices import load_archive, sparse_rows

Parts = Mapping[str, bytes | memoryview]
GENES, ABOUT = "genes.json", "original/annotated.json"
VALUES, REST = "original/annotated.npz", "original/annotated.h5ad.zst"


def pack_annotated(dataset: Dataset) -> Parts:
    parts: dict[str, bytes | memoryview] = {}
    if dataset.genes:
        parts[GENES] = json.dumps(dataset.genes).encode()
    if annotated := dataset.original.annotated:
        about = {key: x for key, x in vars(annotated).items() if key not in ("values", "rest")}
        parts |= {ABOUT: json.dumps(about).encode(), REST: annotated.rest}
        if annotated.values is not None:
            sink = io.BytesIO()
            if isinstance(annotated.values, np.ndarray):
                np.savez(sink, dense=annotated.values)
            else:
                sparse.save_npz(sink, annotated.values, compressed=False)
            parts[VALUES] = sink.getbuffer()
    return parts


def with_annotated(name: str, dataset: Dataset, parts: Parts) -> Dataset:
    """Undo `pack_annotated`."""
    dataset = replace(dataset, genes=tuple(json.loads(bytes(parts.get(GENES, b"[]")))))
    if ABOUT not in parts:
        return dataset
    stored, values = json.loads(bytes(parts[ABOUT])), None
    if VALUES in parts:
        arrays = load_archive(name, io.BytesIO(parts[VALUES]))
        values = arrays["dense"] if "dense" in arrays else sparse_rows(name, arrays)
    lists = {key: tuple(stored[key]) for key in ("columns", "map_columns", "genes")}
    annotated = Annotated(**stored | lists, values=values, rest=parts[REST])
    return replace(dataset, original=replace(dataset.original, annotated=annotated))


def with_genes_of(old: Dataset, more: Dataset) -> Dataset:
    """Give further cells the genes of the `old` ones, in the same order."""
    if not (old.genes and more.genes) or old.vectors is None or more.vectors is None:
        return more
    wanted = pd.Index(old.genes)
    vectors = in_order(more.name, more.vectors, more.genes, wanted, are_logged(old.vectors))
    return replace(more, vectors=vectors, genes=old.genes)


def annotated_together(old: Dataset, more: Dataset) -> Annotated | None:
    """Return what is left of the first file once further cells follow: all their genes."""
    first, second = old.original.annotated, more.original.annotated
    if not first:
        return None
    if first.values is None or not second or second.values is None:
        return replace(first, shown="", values=None, genes=(), rest=b"")
    wanted, logged = pd.Index(first.genes), are_logged(first.values)
    further = in_order(more.name, second.values, second.genes, wanted, logged)
    values = sparse.vstack([sparse.csr_matrix(each) for each in (first.values, further)], "csr")
    return replace(first, values=values, rest=b"")
