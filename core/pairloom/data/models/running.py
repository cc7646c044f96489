"""Embedding only what is new, in steps that report progress and outlast an interruption."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pairloom.data.embeddings import Embeddings
from pairloom.data.models.catalogue import Model, ModelError, check_permitted
from pairloom.data.models.checkpoint import Checkpoint
from pairloom.data.models.hub import check_name, fetch
from pairloom.data.models.installing import extra_installed, install_command
from pairloom.data.models.onnx_text import OnnxText
from pairloom.data.models.torch_models import TorchPictures, TorchText
from pairloom.numeric import scaling
from pairloom.numeric.progress import Progress

Network = Callable[[list[Any]], np.ndarray]


@dataclass(frozen=True, eq=False)
class Items:
    """The different texts or pictures of some rows."""

    kind: str
    """`texts` or `pictures`."""
    keys: np.ndarray
    costs: np.ndarray
    """How much of one step, about a second's work, each takes."""
    read: Callable[[np.ndarray], list[Any]]
    """Gives the texts, or the picture files, at these positions."""


def embed(items: Items, model: Model, known: Embeddings | None, progress: Progress) -> Embeddings:
    """Return unit vectors in the order of `items`. Load the model only if `known` lacks some."""
    known = known if known and known.model == model.key else None
    if known and np.array_equal(known.keys, items.keys):
        return known
    places = known.places(items.keys) if known else np.full(len(items.keys), -1)
    if known and (places >= 0).all():
        return Embeddings(model.key, known.revision, items.keys, known.vectors[places], known.notes)
    network, revision = _load(model, items.kind, known.revision if known else "", progress)
    if known and known.revision != revision:
        places[:] = -1
    new, old = np.flatnonzero(places < 0), np.flatnonzero(places >= 0)
    new = new[np.lexsort((items.keys[new], items.costs[new]))]  # whatever the order of the rows
    run = sha256(f"{model.key} {revision}".encode() + items.keys[new].tobytes()).hexdigest()
    fresh = _in_steps(items, new, network, Checkpoint(run), progress)
    vectors = np.empty((len(items.keys), fresh.shape[1]), np.float32)
    vectors[new] = fresh
    if known and len(old):
        vectors[old] = known.vectors[places[old]]
    notes = known.notes if known and len(old) else ()
    return Embeddings(model.key, revision, items.keys, vectors, notes)


def embed_like(
    items: Items, model: Model, fitted: Embeddings, own: Embeddings | None
) -> Embeddings:
    """Embed other rows, which may have embeddings of their `own`, comparably with `fitted`."""
    alike = own and (own.model, own.revision) == (fitted.model, fitted.revision)
    found = embed(items, model, own if alike else fitted, lambda share, words: None)
    if found.revision != fitted.revision:
        raise ModelError(
            f"The model in {model.name} has changed since the project's rows were compared by it."
        )
    return found


def _in_steps(
    items: Items, rows: np.ndarray, network: Network, checkpoint: Checkpoint, progress: Progress
) -> np.ndarray:
    spent = np.cumsum(items.costs[rows]) - items.costs[rows]
    starts = np.flatnonzero(~pd.Index(spent.astype(int)).duplicated())
    done, blocks = checkpoint.steps(), []
    for step, some in enumerate(np.split(rows, starts[1:])):
        if (vectors := done.pop(step, None)) is None:
            words = f"Reading the {items.kind}: {starts[step]:,} of {len(rows):,}"
            progress(step / len(starts), words)
            vectors = scaling.normalise_rows(network(items.read(some))).astype(np.float32)
            if step < len(starts) - 1:
                checkpoint.save(step, vectors)
        blocks.append(vectors.reshape(len(some), -1))
    checkpoint.discard()
    return np.vstack(blocks)


def _load(model: Model, kind: str, revision: str, progress: Progress) -> tuple[Network, str]:
    check_permitted(model)
    check_name(model)
    if model.needs_torch and not extra_installed():
        raise ModelError(
            f"The model {model.title} needs Pairloom's models extra. Stop Pairloom, run this, "
            f"and start it again: {install_command()}"
        )
    folder, revision = fetch(model, revision, progress)
    progress(0.0, "Loading the model")
    with _explained(model, kind):
        network = _network(model, kind, folder, revision)
    return _explained(model, kind)(network), revision


@lru_cache(maxsize=3)
def _network(model: Model, kind: str, folder: Path, revision: str) -> Network:
    if not model.needs_torch:
        return OnnxText(model, folder)
    return TorchText(folder) if kind == "texts" else TorchPictures(folder)


@contextmanager
def _explained(model: Model, kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a model that a user names can be unfit in any number of ways
        cause = " ".join(str(error).split())[:200].rstrip(".")
        raise ModelError(f"The model {model.name} cannot be used for {kind}: {cause}.") from error
