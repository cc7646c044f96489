"""Pictures by what they show, from a pretrained model that looks at the original files."""

from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np
import pandas as pd

from pairloom.data.cells import column_text
from pairloom.data.dataset import Dataset
from pairloom.data.embeddings import PICTURES, Embeddings
from pairloom.data.features.fitted import Fitted
from pairloom.data.features.pictures import need_pictures
from pairloom.data.models.catalogue import PICTURE_MODELS, Model
from pairloom.data.models.running import Items, embed, embed_like
from pairloom.data.picture_files import original_of
from pairloom.data.readers.picture_decoding import decode
from pairloom.numeric.progress import Progress

PICTURES_A_STEP = 8
LONGER_SIDE = 768
"""Leaves a model's 256 pixels on the shorter side, unless a picture is over three times as long."""
FROM_COPIES = "Some original pictures are no longer at hand, so their small copies were used."


@dataclass(frozen=True, eq=False)
class Objects:
    column: str
    model: Model
    fitted: Embeddings

    def encode(self, dataset: Dataset) -> np.ndarray:
        items, codes = _pictures(dataset, self.column, [])
        own = dataset.meanings.get(PICTURES)
        return _by_row(embed_like(items, self.model, self.fitted, own), codes)


def fit_objects(dataset: Dataset, column: str, choice: str, progress: Progress) -> Fitted:
    model, lost = PICTURE_MODELS.get(choice, Model(choice, choice)), list[str]()
    items, codes = _pictures(dataset, column, lost)
    found = embed(items, model, dataset.meanings.get(PICTURES), progress)
    found = dataset.meanings[PICTURES] = replace(found, notes=(FROM_COPIES,)) if lost else found
    report = [f"Compared the pictures by what they show (the model {model.title}).", *found.notes]
    names = [f"picture {index + 1}" for index in range(found.vectors.shape[1])]
    return Fitted(_by_row(found, codes), names, report, Objects(column, model, found))


def _pictures(dataset: Dataset, column: str, lost: list[str]) -> tuple[Items, np.ndarray]:
    """Return the different pictures, and each row's position among them or -1.

    A picture is known by its thumbnail, which a project always has. Reading one whose original
    has gone adds its name to `lost`.
    """
    images, cells = dataset.images, column_text(dataset, column)
    pictured = cells.isin(list(images)).to_numpy()
    need_pictures(dataset, pictured.any())
    names = cells[pictured].to_numpy(object)
    digests = b"".join(sha256(images[name]).digest()[:8] for name in names)
    codes = np.full(dataset.n_rows, -1)
    codes[pictured], keys = pd.factorize(np.frombuffer(digests, "<u8"))
    names = names[np.unique(codes[pictured], return_index=True)[1]]

    def read(name: str) -> bytes:
        file, content = original_of(images, name)
        if file and content:
            return decode(name, content, file.levels, file.backdrop, LONGER_SIDE).content
        lost.append(name)
        return images[name]

    costs = np.full(len(keys), 1 / PICTURES_A_STEP)
    return Items("pictures", keys, costs, lambda rows: list(map(read, names[rows]))), codes


def _by_row(found: Embeddings, codes: np.ndarray) -> np.ndarray:
    return found.vectors[codes] * (codes >= 0)[:, None]
